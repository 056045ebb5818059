"""Short element ids that are stable across snapshots and are never reassigned to another element."""

import itertools
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from simmux_daemon.automation.elements.layout import Element, Layout, ScreenIdentity
from simmux_daemon.core.errors import Reason, SimmuxError

# The least recently used uids are evicted, and are then rejected as stale.
MAX_UIDS = 50_000
# The fraction of elements that two screens must share for a uid to be reused, and to be accepted.
_MIN_SIMILARITY_TO_REUSE = 0.8
_MIN_SIMILARITY_TO_ACCEPT = 0.5


@dataclass(frozen=True, eq=False)
class _Screen:
    identity: ScreenIdentity
    contents: frozenset[int]

    def measure_similarity(self, other: _Screen) -> float:
        if self.identity.differs_from(other.identity):
            return 0
        min_count = min(len(self.contents), len(other.contents))
        return len(self.contents & other.contents) / min_count if min_count else 1


@dataclass
class UidRegistry:
    """All uids issued for one device."""

    numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))
    issued: OrderedDict[str, tuple[Hashable, _Screen]] = field(default_factory=OrderedDict)
    latest: dict[Hashable, str] = field(default_factory=dict)


class LayoutUids:
    """The uids of one layout."""

    def __init__(self, registry: UidRegistry, layout: Layout) -> None:
        self._registry = registry
        self._screen = _Screen(layout.screen_identity, frozenset(map(hash, layout.identities)))
        self._similarities: dict[_Screen, float] = {}
        identity_counts = Counter(element.identity for element in layout.elements)
        # Duplicates, such as each row's Delete button, differ only by context, so their key includes the whole screen.
        context = hash(tuple(element.identity for element in layout.listed_elements))
        self._keys: dict[Element, Hashable] = {}
        ordinals: Counter[Hashable] = Counter()
        for element in layout.elements:
            identity = element.identity
            ordinals[identity] += 1
            # An unnamed element may have duplicates that are not currently in the tree.
            is_unique = identity_counts[identity] == 1 and (element.identifier or element.label)
            self._keys[element] = identity if is_unique else (identity, ordinals[identity], context)

    def get_uid(self, element: Element) -> str:
        issued, latest, key = self._registry.issued, self._registry.latest, self._keys[element]
        uid = latest.get(key, "")
        if uid in issued and self._get_similarity(issued[uid][1]) >= _MIN_SIMILARITY_TO_REUSE:
            issued.move_to_end(uid)
            return uid
        uid = latest[key] = f"e{next(self._registry.numbers)}"
        issued[uid] = key, self._screen
        if len(issued) > MAX_UIDS:
            oldest = next(iter(issued))
            if latest.get(old_key := issued.pop(oldest)[0]) == oldest:
                del latest[old_key]
        return uid

    def was_issued(self, uid: str) -> bool:
        return uid in self._registry.issued

    def find_element(self, uid: str) -> Element:
        key, screen = self._registry.issued.get(uid, (None, None))
        element = next((element for element, element_key in self._keys.items() if element_key == key), None)
        # An element under a dialog is not stale: the caller reports its occluder instead.
        if element and screen and (self._get_similarity(screen) >= _MIN_SIMILARITY_TO_ACCEPT or element.occluder):
            return element
        cause = "the screen has changed since that snapshot" if screen else "no recent snapshot of this device has it"
        raise SimmuxError(Reason.REASON_TARGET_STALE, f"{uid} is stale: {cause}.", "Take a new snapshot.")

    def _get_similarity(self, screen: _Screen) -> float:
        if screen not in self._similarities:
            self._similarities[screen] = self._screen.measure_similarity(screen)
        return self._similarities[screen]
