"""The alert rules, on made-up series."""

import json
import re
from pathlib import Path

import yaml
from programs import ROOT
from tools import ALERTS, EVERYTHING, needs_prometheus, output, render

CASES = Path(__file__).with_name("alert_cases.yaml")
NAMES = {rule["alert"] for rule in yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]}


@needs_prometheus
def test_alerts_fire_when_they_should_and_not_otherwise():
    output("promtool", "check", "rules", "--lint-fatal", ALERTS)
    output("promtool", "test", "rules", CASES)


def test_every_alert_has_a_firing_case_a_quiet_case_and_instructions():
    tests = yaml.safe_load(CASES.read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    assert {case["alertname"] for case in cases if "exp_alerts" in case} == NAMES
    assert {case["alertname"] for case in cases if "exp_alerts" not in case} == NAMES
    manual = (ROOT / "docs/operations.md").read_text()
    assert set(re.findall(r"^\| `(Bilayer\w+)`", manual, re.MULTILINE)) == NAMES


@needs_prometheus
def test_a_release_gets_valid_rules_that_watch_it_alone(tmp_path):
    objects = render(EVERYTHING, "proteins")
    spec = objects["PrometheusRule"]["spec"]
    (tmp_path / "rules").write_text(json.dumps(spec))
    output("promtool", "check", "rules", tmp_path / "rules")
    scope = f'{{namespace="proteins", job="{objects["Service"]["metadata"]["name"]}"'
    for rule in spec["groups"][0]["rules"]:
        metrics = re.findall(r"\b(?:up|bilayer_\w+|process_\w+)\b", rule["expr"])
        assert rule["expr"].count(scope) == len(metrics) > 0


def test_an_alert_can_be_left_out():
    values = EVERYTHING | {"monitoring": {"enabled": True, "disabledAlerts": ["BilayerSlow"]}}
    (group,) = render(values)["PrometheusRule"]["spec"]["groups"]
    assert NAMES - {rule["alert"] for rule in group["rules"]} == {"BilayerSlow"}
