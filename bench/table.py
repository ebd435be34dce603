"""Benchmarks print rows of the table in docs/performance.md."""


def row(
    what: str, measured: str, beside: str = "", ratio: str = "", aim: str = "", met: bool | None = None
) -> None:
    verdict = "" if met is None else ": met" if met else ": **missed**"
    print(f"| {what} | {measured} | {beside} | {ratio} | {aim}{verdict} |", flush=True)


if __name__ == "__main__":
    row("What", "Measured", "Beside", "Ratio", "Aim")
    row(*["---"] * 5)
