name: A meta-learning strategy based on deep ensemble learning for tool condition monitoring of machining processes
about: >-
  The paper's own public data, NASA's milling runs, with its omissions and its smoothing. The paper also scores
  interpolated wear, and here only measured wear is scored. It does not say how its baselines' rows were cut, so they
  run under three splits. Common copies of the data lack AE_spindle, so no row reads it. The meta-learner is fitted on
  held-out predictions, and the plain mean of the same three learners stands beside it. The paper's four rivals from the
  literature are quoted as it quotes them, and are not run. Each has its own protocol: Cai and others tested on four
  whole cases, while the paper's own figures come from windows drawn at random.
tasks: wear
splits: ["mixed-windows:window=250:stride=25", case]
datasets:
  - {name: nasa, dataset: "nasa:paper=del:channels=smcAC+smcDC+vib_table+vib_spindle+AE_table"}
parts:
  - name: Table 3
    splits: [mixed-windows, mixed, case]
    seeds: 3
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
      - {name: plain mean, method: "del:combine=mean"}
    quoted:
      LSTM with process information (Cai et al. 2020): {rmse: 0.0456}
      TM3C-KT (Pillai and Vadakkepat 2022): {rmse: 0.0424}
  - name: Table 4, fewer signals
    methods:
      - {method: "del:channels=smcDC+AE_table", published: {rmse: 0.0473, r2: 0.9660}}
      - {method: "del:channels=smcDC", published: {rmse: 0.1699, r2: 0.5715}}
      - {method: "del:channels=vib_spindle", published: {rmse: 0.1130, r2: 0.8072}}
    quoted:
      CNN with spectral subtraction, on current (Aghazadeh et al. 2018): {rmse: 0.088}
      Hybrid LSTM, on vibration (Kumar et al. 2022): {rmse: 0.0364, r2: 0.9837}
  - name: Table 4, base learners on fewer signals
    only-at: [quick, paper]
    methods:
      - {method: "del-lstm:channels=smcDC+AE_table", published: {rmse: 0.0601}}
      - {method: "del-cnn:channels=smcDC+AE_table", published: {rmse: 0.0963}}
      - {method: "del-bigru:channels=smcDC+AE_table", published: {rmse: 0.0494}}
      - {method: "del-lstm:channels=smcDC", published: {rmse: 0.2078}}
      - {method: "del-cnn:channels=smcDC", published: {rmse: 0.1815}}
      - {method: "del-bigru:channels=smcDC", published: {rmse: 0.2067}}
      - {method: "del-lstm:channels=vib_spindle", published: {rmse: 0.1910}}
      - {method: "del-cnn:channels=vib_spindle", published: {rmse: 0.1707}}
      - {method: "del-bigru:channels=vib_spindle", published: {rmse: 0.1176}}
  - name: Three seeds on whole cases
    tier: 2
    splits: case
    seeds: 3
    methods: [del-lstm, del-cnn, del-bigru, del, {name: plain mean, method: "del:combine=mean"}]
