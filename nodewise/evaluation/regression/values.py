"""Numbers in the label's unit, as text."""

DIGIT_COUNT = 4


def format_value(value: float) -> str:
    """With DIGIT_COUNT significant digits, or with all whole digits if there are more."""
    return f"{value:,.0f}" if abs(value) >= 10 ** (DIGIT_COUNT - 1) else f"{value:.{DIGIT_COUNT}g}"
