import pytest

from silq_operator.controller.breaches import opens

AGENT = {"role": "agent"}
ANYWHERE = {"policyTypes": ["Egress"], "egress": [{}]}


def chosen(operator, key="role", **term):
    return ANYWHERE | {"podSelector": {"matchExpressions": [{"key": key, "operator": operator} | term]}}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (ANYWHERE, True),
        ({"policyTypes": ["Ingress"], "ingress": [{}], "podSelector": {"matchLabels": AGENT}}, True),
        ({"policyTypes": ["Ingress", "Egress"]}, False),
        ({"policyTypes": ["Ingress"], "egress": [{}]}, False),
        (ANYWHERE | {"podSelector": {"matchLabels": {"role": "web"}}}, False),
        (chosen("In", values=["agent"]), True),
        (chosen("NotIn", values=["agent"]), False),
        (chosen("NotIn", "app", values=["web"]), True),
        (chosen("Exists"), True),
        (chosen("DoesNotExist"), False),
    ],
)
def test_a_policy_opens_a_pod_that_it_selects_and_has_a_rule_for(spec, expected):
    assert opens(spec, AGENT) is expected
