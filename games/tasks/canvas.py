"""Pictures made of characters, for continuous tasks."""


class Canvas:
    """Shows the points between two corners, with y upwards. Points outside go to the edge."""

    def __init__(
        self, x: tuple[float, float], y: tuple[float, float], columns: int = 61, rows: int = 12
    ) -> None:
        self.x, self.y = x, y
        self.marks = [[" "] * columns for _ in range(rows)]

    def put(self, x: float, y: float, mark: str) -> None:
        row = self.marks[-1 - _index(y, self.y, len(self.marks))]
        row[_index(x, self.x, len(row))] = mark

    def lines(self) -> list[str]:
        return ["".join(row) for row in self.marks]


def _index(value: float, ends: tuple[float, float], count: int) -> int:
    share = (value - ends[0]) / (ends[1] - ends[0])
    return round(min(max(share, 0), 1) * (count - 1))
