"""A sign-off's findings as data, and as HTML and JUnit XML."""

import re
import xml.etree.ElementTree as ET
from importlib.resources import files
from typing import Any

import jinja2
import msgspec

from sspu_verif.compare.verdict import Check

FORMAT_VERSION = 1
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class Section(msgspec.Struct, frozen=True):
    """One part. If it has no check, `note` says why.

    `evidence` and `plot` are paths from the report's folder.
    """

    name: str
    method: str
    checks: list[Check]
    note: str = ""
    seconds: float = 0.0
    evidence: list[str] = []
    plot: str | None = None

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


class SignoffReport(msgspec.Struct, frozen=True, kw_only=True):
    """All that a sign-off found.

    `complete` is false if `shortfalls` names anything that was left out on request. `scope` says
    what else the verdict does not cover. `evidence` is the folder beside the report.

    `manifest_sha256` is that of the Verilog which the manifest, if one was given, was written for.
    """

    format: str = "sspu-signoff"
    version: int = FORMAT_VERSION
    passed: bool
    complete: bool
    shortfalls: list[str]
    scope: list[str]
    evidence: str
    name: str
    core: str
    options: dict[str, Any]
    summary: str
    verilog_sha256: str
    manifest_sha256: str | None
    own_verilog: bool
    checked: str | None = None
    seed: int
    finished: str
    tools: dict[str, str]
    parts: list[Section]

    @property
    def verdict(self) -> str:
        if not self.passed:
            return "FAIL"
        return "PASS" if self.complete else "PARTIAL PASS"

    @property
    def cautions(self) -> list[str]:
        """What a reader must know before trusting the verdict."""
        found = [f"This is not a whole sign-off: {shortfall}." for shortfall in self.shortfalls]
        if self.manifest_sha256 not in (None, self.verilog_sha256):
            found.append(
                f"The manifest records other Verilog, with SHA-256 {self.manifest_sha256}."
            )
        return found + self.scope

    def json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self).decode()) + "\n"

    def html(self) -> str:
        template = (files(__package__) / "report.html").read_text(encoding="utf-8")
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
        return environment.from_string(template).render(report=self)

    def junit(self) -> str:
        facts = {
            "verdict": self.verdict,
            "cautions": " ".join(self.cautions),
            "core": self.core,
            "options": msgspec.json.encode(self.options).decode(),
            "verilog_sha256": self.verilog_sha256,
            "seed": str(self.seed),
            **self.tools,
        }
        root = ET.Element("testsuites", name=f"sspu signoff {self.name}")
        for part in self.parts:
            suite = ET.SubElement(root, "testsuite", name=part.name, time=str(part.seconds))
            suite.set("tests", str(len(part.checks) or 1))
            suite.set("failures", str(sum(not check.passed for check in part.checks)))
            suite.set("skipped", str(int(not part.checks)))
            properties = ET.SubElement(suite, "properties")
            for name, value in facts.items():
                ET.SubElement(properties, "property", name=name, value=value)
            group = f"{self.name}.{part.name}"
            if not part.checks:
                case = ET.SubElement(suite, "testcase", classname=group, name=part.name)
                ET.SubElement(case, "skipped", message=part.note)
            for check in part.checks:
                case = ET.SubElement(suite, "testcase", classname=group, name=check.name)
                if not check.passed:
                    ET.SubElement(case, "failure", message=check.summary)
                ET.SubElement(case, "system-out").text = f"{check.summary}\n{check.detail}"
        ET.indent(root)
        return _NOT_XML.sub("?", ET.tostring(root, encoding="unicode")) + "\n"
