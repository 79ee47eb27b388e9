"""The forest, its exact SHAP values, and the card that describes it."""
