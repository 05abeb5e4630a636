name: Every family of methods on unseen tools
about: >-
  One method of each family, on each public data set. The scores of auto on nasa, phm2010-features and vicomtech are
  development scores: it was built against them. nasa is read in the five channels that every copy has.
datasets:
  - {name: nasa, dataset: "nasa:channels=smcAC+smcDC+vib_table+vib_spindle+AE_table"}
  - phm2010-features
  - vicomtech
  - cwru
  - bosch
  - umich
splits: tool
methods: [linear, knn, svm, gp, forest, extra-trees, xgboost, lightgbm, auto, lstm, kd, del, multiscale, cnn1d, cnn-vit]
