name: Cutting Tool Wear Condition Monitoring in Milling Using Deep Learning and Data Fusion
about: >-
  The paper's own public data, NASA's milling runs, without the three that it drops, and in the five channels that every
  copy has. It describes one draw of whole cases. Its test set has 405 nearly balanced rows, which is 20% of its rows
  after oversampling, so that protocol is run too. There each row is one window, so nothing is a sequence. Model B adds
  feed and depth, and not the material.
datasets:
  - {name: nasa, dataset: "nasa:paper=lstm:channels=smcAC+smcDC+vib_table+vib_spindle+AE_table"}
tasks: state
seeds: 3
parts:
  - name: Tables 5 and 6
    splits: ["mixed-windows:oversample=true:share=0.2", case, loco]
    methods:
      - {name: Model A, method: lstm, published: {accuracy: 0.92, macro_f1: 0.92}}
      - {name: Model B, method: lstm-settings, published: {accuracy: 0.95, macro_f1: 0.95}}
      - {name: Model A without lasso, method: "lstm:reduce=none"}
      - {name: forest, method: "forest:features=lstm"}
  - name: One window at a time
    splits: [case, loco]
    methods: [{name: Model A with one step, method: "lstm:steps=1"}]
