"""The numbers, bounded types and open tables that many sections share."""

from typing import Annotated, Any

from annotated_types import Ge, Gt, Le
from pydantic import AllowInfNan

Count = Annotated[int, Ge(1)]
Natural = Annotated[int, Ge(0)]
Port = Annotated[int, Ge(1), Le(65535)]
ResumeStep = Annotated[int, Ge(-1)]
NonNegative = Annotated[float, Ge(0)]
Positive = Annotated[float, Gt(0)]
Fraction = Annotated[float, Ge(0), Le(1)]
Weight = Annotated[float, Ge(0), AllowInfNan(False)]

OpenTable = dict[str, Any]
"""A section that has one lists it in a `NumbersFromText` shorthand."""
TextTable = dict[str, str]
