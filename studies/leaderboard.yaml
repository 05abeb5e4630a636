name: Every family of methods on unseen tools
about: >-
  One method of each family, on each public data set. The scores of auto on nasa, phm2010-features and vicomtech are
  development scores: it was built against them. phm2010-features is the card phm2010-features/card.yaml in the data
  directory.
datasets: [nasa, phm2010-features, vicomtech, cwru, bosch, umich]
splits: tool
methods: [linear, knn, svm, gp, forest, extra-trees, xgboost, lightgbm, auto, lstm, kd, del, multiscale, cnn1d, cnn-vit]
