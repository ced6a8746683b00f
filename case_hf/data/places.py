"""Tell addresses ("Kalispell, Montana") from lists of places."""

from functools import cache

import pycountry

# Everyday names that ISO 3166 spells another way.
_COUNTRIES = """Russia, Turkey, UK, U.K., US, U.S., USA, U.S.A., Korea, Britain, Great Britain, England, Scotland,
    Wales, Northern Ireland, Czech Republic, Macedonia, Burma, Palestine, Brunei, Ivory Coast, Soviet Union, USSR,
    Yugoslavia, Czechoslovakia, Persia, Prussia, Holland, Kosovo, UAE"""
# Too large to be the first half of an address.
_AREAS = """Europe, Asia, Africa, America, Americas, Oceania, Antarctica, Caribbean, Scandinavia, Siberia, East,
    Balkans, Mediterranean, Pacific, Arctic, Islands, Union, EU, Tibet, Arabia, Mesopotamia, Anatolia, Indies"""


@cache
def _names(listing: str) -> frozenset[str]:
    return frozenset(name.strip() for name in listing.split(","))


@cache
def _countries() -> frozenset[str]:
    iso_names = (getattr(country, "common_name", country.name) for country in pycountry.countries)
    return _names(_COUNTRIES).union(iso_names)


@cache
def _states() -> frozenset[str]:
    """The regions that English writers put after a town's name."""
    regions = (
        region
        for region in pycountry.subdivisions
        if region.country_code in ("US", "CA", "AU", "IN") or (region.country_code == "GB" and "county" in region.type)
    )
    return frozenset(region.name for region in regions).union({"D.C.", "DC"}) - _countries() | {"Georgia"}


@cache
def joined_names() -> frozenset[tuple[str, str]]:
    """The words on each side of "and" in names such as "Trinidad and Tobago"."""
    halves = (name.split(" and ") for name in _countries() | _states() if " and " in name)
    return frozenset((left.split()[-1], right.split()[0]) for left, right, *_ in halves)


def address_parts(names: list[str], after_comma: list[bool]) -> set[int]:
    """The positions in `names` that only say where the name before them lies."""
    areas = _names(_AREAS)
    is_region = [name in _states() or name in _countries() or name.split()[-1] in areas for name in names]
    mostly_regions = 2 * sum(is_region) > len(names)
    parts: set[int] = set()
    for i in range(1, len(names)):
        if not after_comma[i] or not names[i - 1][0].isupper():
            continue
        if names[i] in _countries():
            in_state = i - 1 in parts and names[i - 1] not in _countries()
            if in_state or not (is_region[i - 1] or mostly_regions):
                parts.add(i)
        elif names[i] in _states() and not is_region[i - 1] and sum(is_region) < max(len(names) - 1, 3):
            parts.add(i)
    return parts
