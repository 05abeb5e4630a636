name: A meta-learning strategy based on deep ensemble learning for tool condition monitoring of machining processes
about: >-
  The paper's own public data, NASA's milling runs, with its omissions and its smoothing. The paper also scores
  interpolated wear, and here only measured wear is scored. It does not say how its baselines' rows were cut, so they
  run under three splits. Its set of DC current and both AE channels runs with AE_table alone, because common copies of
  the data lack AE_spindle.
tasks: wear
splits: ["mixed-windows:window=250:stride=25", case]
datasets:
  - {name: nasa, dataset: "nasa:paper=del"}
parts:
  - name: Table 3
    splits: [mixed-windows, mixed, case]
    methods:
      - {name: tree, method: "tree:features=del:reduce=pca", published: {rmse: 0.1371, r2: 0.7225}}
      - {name: svm, method: "svm:features=del:reduce=pca", published: {rmse: 0.0961, r2: 0.8639}}
      - {name: forest, method: "forest:features=del:reduce=pca", published: {rmse: 0.1018, r2: 0.8471}}
      - {name: gb, method: "gb:features=del:reduce=pca", published: {rmse: 0.0984, r2: 0.8570}}
      - {name: xgboost, method: "xgboost:features=del:reduce=pca", published: {rmse: 0.0843, r2: 0.8952}}
      - {name: knn, method: "knn:features=del:reduce=pca", published: {rmse: 0.0739, r2: 0.9195}}
  - name: Table 4, all signals
    methods:
      - {method: del-lstm, published: {rmse: 0.0207, r2: 0.9935}}
      - {method: del-cnn, published: {rmse: 0.0507, r2: 0.9611}}
      - {method: del-bigru, published: {rmse: 0.0149, r2: 0.9966}}
      - {method: del, published: {rmse: 0.0145, r2: 0.9967}}
  - name: Table 4, DC and AE signals
    datasets: [{name: nasa DC and AE, dataset: "nasa:paper=del:channels=smcDC+AE_table"}]
    methods: [{method: del, published: {rmse: 0.0473, r2: 0.9660}}]
  - name: Table 4, DC signal
    datasets: [{name: nasa DC, dataset: "nasa:paper=del:channels=smcDC"}]
    methods: [{method: del, published: {rmse: 0.1699, r2: 0.5715}}]
  - name: Table 4, vibration signal
    datasets: [{name: nasa vibration, dataset: "nasa:paper=del:channels=vib_spindle"}]
    methods: [{method: del, published: {rmse: 0.1130, r2: 0.8072}}]
  - name: Table 4, base learners on DC and AE signals
    only-at: [quick, paper]
    datasets: [{name: nasa DC and AE, dataset: "nasa:paper=del:channels=smcDC+AE_table"}]
    methods:
      - {method: del-lstm, published: {rmse: 0.0601}}
      - {method: del-cnn, published: {rmse: 0.0963}}
      - {method: del-bigru, published: {rmse: 0.0494}}
  - name: Table 4, base learners on the DC signal
    only-at: [quick, paper]
    datasets: [{name: nasa DC, dataset: "nasa:paper=del:channels=smcDC"}]
    methods:
      - {method: del-lstm, published: {rmse: 0.2078}}
      - {method: del-cnn, published: {rmse: 0.1815}}
      - {method: del-bigru, published: {rmse: 0.2067}}
  - name: Table 4, base learners on the vibration signal
    only-at: [quick, paper]
    datasets: [{name: nasa vibration, dataset: "nasa:paper=del:channels=vib_spindle"}]
    methods:
      - {method: del-lstm, published: {rmse: 0.1910}}
      - {method: del-cnn, published: {rmse: 0.1707}}
      - {method: del-bigru, published: {rmse: 0.1176}}
