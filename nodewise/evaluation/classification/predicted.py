"""The `predicted` column of predictions.csv, which a threshold can decide."""

import numpy as np

from nodewise.data.task import Calibration
from nodewise.tasks.classification.calibration import ClassCalibration


def predict_classes(calibration: Calibration, outputs: np.ndarray) -> np.ndarray:
    """A class index for each row of the uncalibrated `outputs`."""
    assert isinstance(calibration, ClassCalibration)
    return calibration.predict_classes(calibration.calibrate(outputs))
