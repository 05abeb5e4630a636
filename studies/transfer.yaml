name: Cross-Condition Tool Wear State Monitoring via Multi-Source Sensor Signal Fusion and Supervised Transfer Learning
about: >-
  The paper's data is private, so NASA's milling runs stand in, with the paper's state thresholds. In the paper each
  condition is one tool, so its target labels and its test rows come from the same tool: that is same-tool=true. NASA ran
  each condition twice, so plain cross-condition adapts on one tool and tests the other. Table vibration, spindle
  vibration and DC current stand in for the paper's X, Z and I. The paper's 15% of a tool is one or two of NASA's runs,
  so a single draw under same-tool=true tests only 24 rows. Tool 6 has one run, and so nothing of its own to adapt on.
  The paper's main result is an accuracy of 0.793 ± 0.050; its 0.859 is the best of those 15 runs. It does not say which
  backbone DANN and CORAL get, and here they get its own, multiscale.
datasets:
  - {name: nasa XZI, dataset: "nasa:states=0.2+0.45:channels=vib_table+vib_spindle+smcDC"}
tasks: state
splits: ["cross-condition:same-tool=true", cross-condition]
parts:
  - name: Table 7, the main result, over five splits and three seeds
    splits: cross-condition:same-tool=true:repeats=5
    seeds: 3
    methods: [{method: progressive, published: {accuracy: 0.7929, macro_f1: 0.7292, kappa: 0.6542}}]
  - name: Table 4 and Figure 9, from the paper's best split and seed
    methods:
      - {method: source-only, published: {accuracy: 0.6353, macro_f1: 0.5608}}
      - {method: "finetune:backbone=cnn-lstm", published: {accuracy: 0.6471, macro_f1: 0.6092}}
      - {method: dann, published: {accuracy: 0.6706, macro_f1: 0.6390}}
      - {method: coral, published: {accuracy: 0.7059, macro_f1: 0.6710}}
      - {method: progressive, published: {accuracy: 0.8588, macro_f1: 0.8248}}
      - finetune
  - name: The target alone
    splits: cross-condition
    methods: target-only
  - name: With all the published epochs
    splits: cross-condition
    methods: progressive:patience=none
  - name: Figure 7, the inputs X and XZ
    splits: cross-condition:same-tool=true
    methods:
      - {name: progressive on X, method: "progressive:channels=vib_table", published: {accuracy: 0.6000, macro_f1: 0.5880}}
      - name: progressive on XZ
        method: progressive:channels=vib_table+vib_spindle
        published: {accuracy: 0.7647, macro_f1: 0.7190}
  - name: Fewer target labels
    splits: cross-condition:labels=0.25
    methods: progressive
  - name: No target labels
    splits: cross-condition:labels=0
    methods: [dann, coral]
  - name: Table 7, the ensemble, from the paper's best split
    methods: [{method: "progressive:ensemble=3", published: {accuracy: 0.8706, macro_f1: 0.8298, kappa: 0.7887}}]
  - name: Three seeds on unseen tools
    tier: 2
    splits: cross-condition
    seeds: 3
    methods: [source-only, finetune, dann, coral, progressive]
