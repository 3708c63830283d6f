"""Choosing a core's formats from data."""

from .choose import Calibration, calibrate, calibration
from .ends import SCALES

__all__ = ["SCALES", "Calibration", "calibrate", "calibration"]
