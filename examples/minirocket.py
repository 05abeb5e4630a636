"""aeon's MiniRocket as a method. It hides the built-in `minirocket`, and the report says so.

pip install "aeon>=1"
bench run --plugin minirocket.py --methods minirocket
"""

from benchmark import register_method


@register_method("minirocket", view="windows")
def minirocket(task, kernels: int = 1000):
    """Fixed convolutions of raw windows, then a ridge model."""
    from aeon.classification.convolution_based import MiniRocketClassifier
    from aeon.regression.convolution_based import MiniRocketRegressor

    model = MiniRocketClassifier if task.is_classification else MiniRocketRegressor
    return model(n_kernels=kernels, random_state=task.seed)
