"""Maps the name of each axis of a selector or an XPath to its number in the kernels."""

from fastwrap._core import Axis

AXES = {
    "self": Axis.SELF_AXIS,
    "child": Axis.CHILD_AXIS,
    "descendant": Axis.DESCENDANT_AXIS,
    "descendant-or-self": Axis.SUBTREE_AXIS,
    "query": Axis.QUERY_AXIS,
    "root": Axis.ROOT_AXIS,
    "parent": Axis.PARENT_AXIS,
    "ancestor": Axis.ANCESTOR_AXIS,
    "ancestor-or-self": Axis.ANCESTOR_OR_SELF_AXIS,
    "following-sibling": Axis.LATER_SIBLING_AXIS,
    "preceding-sibling": Axis.EARLIER_SIBLING_AXIS,
    "computed": Axis.COMPUTED_AXIS,
    "following": Axis.FOLLOWING_AXIS,
    "preceding": Axis.PRECEDING_AXIS,
    "attribute": Axis.ATTRIBUTE_AXIS,
    "set": Axis.WHOLE_SET,
}
