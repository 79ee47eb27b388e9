"""What Alazba and Aljamaan (2022) report. They give AUC, F-measure and Brier scores only in figures."""

# Table 5: of 21 data sets, on how many the effect of tuning was negligible, small, medium and large.
EFFECT_COUNTS = {
    "random_forest": (9, 1, 7, 4),
    "extra_trees": (8, 4, 8, 1),
    "adaboost": (7, 7, 5, 2),
    "gradient_boosting": (7, 6, 7, 1),
    "hist_gradient_boosting": (13, 3, 2, 3),
    "xgboost": (7, 9, 2, 3),
    "catboost": (2, 11, 6, 2),
}

# Table 6: the mean cost of the grid search, in what it calls milliseconds.
TUNING_COST = {
    "random_forest": 11.90,
    "extra_trees": 8.86,
    "adaboost": 17.29,
    "gradient_boosting": 234.19,
    "hist_gradient_boosting": 254.05,
    "xgboost": 267.90,
    "catboost": 2618.57,
}

# Section 5.2: the share of data sets on which a model was in the first Scott-Knott group, and its place in
# the double ranking, where the text gives them.
FIRST_GROUP_SHARE = {
    "stack/probability": 0.80,
    "random_forest/tuned": 0.40,
    "xgboost/tuned": 0.30,
    "gradient_boosting/tuned": 0.23,
    "catboost/tuned": 0.23,
}
DOUBLE_RANK = {"stack/probability": 1, "random_forest/tuned": 2, "xgboost/tuned": 2}
