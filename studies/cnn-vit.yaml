name: A Hybrid Deep Learning Framework for Fault Diagnosis in Milling Machines
about: >-
  The paper's milling data is private, so CWRU's bearing faults stand in. Its samples overlap and come from one rig,
  which is what mixed-windows does here; tool holds out whole bearings. CWRU has one healthy bearing, so on unseen
  bearings no method can name that class.
datasets: cwru
tasks: fault
splits: [mixed-windows, tool]
parts:
  - name: Tables 4 and 5, and noise
    noise: [30, 20, 10]
    methods:
      - {method: cnn-vit, published: {accuracy: 0.9978, macro_f1: 0.9886}}
      - {method: cnn1d, published: {accuracy: 0.9367, macro_f1: 0.9371}}
      - {method: cwt-cnn, published: {accuracy: 0.9148, macro_f1: 0.9172}}
      - {method: vit, published: {accuracy: 0.9383, macro_f1: 0.9400}}
      - resnet
  - name: Table 5, further rivals
    methods:
      - {method: cnn-lstm, published: {accuracy: 0.9529, macro_f1: 0.9557}}
      - {method: cnn-cae, published: {accuracy: 0.9508, macro_f1: 0.9526}}
      - {method: vit-attention, published: {accuracy: 0.9710, macro_f1: 0.9699}}
      - {method: fusion-1d2d, published: {accuracy: 0.9500, macro_f1: 0.9579}}
  - name: Ablations of the vote
    methods: ["cnn-vit:vote=majority", "cnn-vit:learners=svm|linear|mlp"]
  - name: Ablations of the picture
    splits: tool
    methods: ["cnn-vit:edges=false", "cnn-vit:scales=linear"]
  - name: Three seeds
    tier: 2
    seeds: 3
    methods: [cnn-vit, cnn1d, cwt-cnn, vit, resnet]
