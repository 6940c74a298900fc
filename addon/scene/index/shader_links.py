"""Follows the links of a material's nodes, through reroutes, muted nodes and node groups."""

from typing import Any, NamedTuple

from .objects import Uid


class Socket(NamedTuple):
    """A node's socket, and the group nodes that it is inside, outermost first."""

    socket: Any
    groups: tuple[Any, ...] = ()

    def input(self, key: str | int) -> "Socket":
        """One of the inputs in use on the same node, by name or position."""
        used = [socket for socket in self.socket.node.inputs if socket.enabled]
        return Socket(used[key] if isinstance(key, int) else next(s for s in used if s.name == key), self.groups)


class ShaderLinks:
    """The links of one material. `groups` gathers the node groups that were entered."""

    def __init__(self) -> None:
        self.groups: set[Uid] = set()
        self._by_tree: dict[Any, dict[Any, Any]] = {}

    def source(self, start: Socket) -> Socket:
        """The output that feeds an input, or else the unlinked input whose own value it takes."""
        unlinked = at = start
        while output := self._linked_to(at.socket):
            node, groups = output.node, at.groups
            if node.type == "REROUTE":
                at = Socket(node.inputs[0], groups)
                continue
            if node.mute:
                onward = next((link.from_socket for link in node.internal_links if link.to_socket == output), None)
            elif node.type == "GROUP_INPUT":
                onward, groups = groups and _matching(groups[-1].inputs, output), groups[:-1]
            elif (tree := getattr(node, "node_tree", None)) and not tree.is_missing:
                self.groups.add(tree.session_uid)
                ends = (end for end in tree.nodes if end.type == "GROUP_OUTPUT" and end.is_active_output)
                onward, groups = next((_matching(end.inputs, output) for end in ends), None), (*groups, node)
            else:
                return Socket(output, groups)
            if not onward:
                break
            unlinked = at = Socket(onward, groups)
        return unlinked

    def _linked_to(self, socket: Any) -> Any:
        if not socket.is_linked:
            return None
        tree = socket.id_data
        if tree not in self._by_tree:  # `socket.links` goes through all the tree's links each time.
            links = (link for link in tree.links if link.is_valid and not link.is_muted)
            self._by_tree[tree] = {link.to_socket: link.from_socket for link in links}
        return self._by_tree[tree].get(socket)


def _matching(sockets: Any, other: Any) -> Any:
    return next((socket for socket in sockets if socket.identifier == other.identifier), None)
