import json

import pytest

from sdp_hook.errors import Unreadable
from sdp_hook.history.exports import read_export
from sdp_hook.history.tickets import tickets_say_fix
from sdp_hook.support.text import decode

JIRA = """Summary,Issue key,Issue id,Issue Type,Labels,Labels,Description
Crash,SHOP-12,10012,Bug,,,"Steps:
SHOP-9,1,Bug"
"Coupons, at last",SHOP-123,10123,Story,bug,ui,Café
"""
JIRA_TICKETS = {"SHOP-12": True, "SHOP-123": False}
GITHUB = [
    {"number": 12, "id": "I_a", "labels": [{"name": "ui"}, {"name": "Bug"}]},
    {"number": 13, "labels": []},
]
TYPED_GITHUB = [{"number": 12, "issueType": {"name": "Bug"}}, {"number": 13, "issueType": None}]


@pytest.mark.parametrize(
    ("text", "tickets"),
    [
        (JIRA, JIRA_TICKETS),
        (
            "Work item key,Work type\nshop-12,Defect\nSHOP-123,Task\nSHOP-5,\n",
            JIRA_TICKETS | {"SHOP-5": None},
        ),
        ('Title,Issue ID,Labels\nA,12,"ui,type::bug"\nB,13,\n', {"#12": True, "#13": None}),
        ("ID,IID,Type,Labels\n9012,12,Task,bug\n9013,13,Issue,ui\n", {"#12": True, "#13": None}),
        (
            "IID,Type,Labels\n12,Bug,\n13,Task,\n14,Issue,type::feature\n",
            {"#12": True, "#13": None, "#14": False},
        ),
        ("Key,Type\nSHOP-1,Sub-task\nSHOP-2,Incident\n", {"SHOP-1": None, "SHOP-2": None}),
        ("IID,Labels,URL\n12,bug,https://example.invalid/a/b/-/issues/12\n", {"#12": True, "A/B#12": True}),
        (
            'ID,Work Item Type,Tags\n"12","Bug",""\n"13","User Story","bug"\n"14","Issue","ui; bug"\n',
            {"AB#12": True, "AB#13": False, "AB#14": True},
        ),
        (json.dumps(GITHUB), {"#12": True, "#13": None}),
        (json.dumps(TYPED_GITHUB), {"#12": True, "#13": None}),
        ("# Our bugs\nSHOP-12  # the crash\n\nshop-14, #5\n", {"SHOP-12": True, "SHOP-14": True, "#5": True}),
        ("12\n", {"#12": True, "AB#12": True}),
        ("[]", {}),
    ],
)
def test_each_trackers_export(text, tickets):
    assert read_export(text) == tickets


@pytest.mark.parametrize(
    "content",
    [
        JIRA.replace("\n", "\r\n").encode("utf-8-sig"),
        JIRA.encode("utf-16"),
        JIRA.replace(",", ";").encode("cp1252"),
        JIRA.replace(",", "\t").upper().encode(),
        f"All issues,,\n\n{JIRA}\n,,\nGenerated on Monday\n".encode(),
        JIRA.replace("Café", "long " * 50_000).encode(),
    ],
    ids=["Windows", "UTF-16", "semicolons", "tabs and capitals", "title and footer", "long cell"],
)
def test_an_export_as_people_save_it(content):
    assert read_export(decode(content)) == JIRA_TICKETS


@pytest.mark.parametrize(
    "label", ["Needs triage", "good first issue", "debug", "bug-bash", "error handling", "feature flags"]
)
def test_a_label_that_names_no_kind_of_work_leaves_it_to_the_message(label):
    assert read_export(f"IID,Labels\n12,{label}\n") == {"#12": None}


@pytest.mark.parametrize(
    "label", ["not a bug", "enhancement", "Type: Feature", "feature request", "kind/docs"]
)
def test_a_label_for_other_work_rules_out_a_fix(label):
    assert read_export(f"IID,Labels\n12,{label}\n") == {"#12": False}


@pytest.mark.parametrize(
    "text",
    [
        "Resumen,Clave de incidencia,Tipo de Incidencia\nError,SHOP-12,Error\nCesta,SHOP-123,Historia\n",
        "Pai;Tipo de item;Chave da item\nSHOP-1;Bug;SHOP-12\nSHOP-1;Tarefa;SHOP-123\n",
        "Export,,\n\nClé de ticket,Étiquettes,Type de ticket\nSHOP-12,,Bogue\nSHOP-123,bug,Récit\n",
        "Schlüssel,Labels,Vorgangstyp\nSHOP-12,,Fehler\nSHOP-123,bug,Aufgabe\n",
        "課題キー,課題タイプ\nSHOP-12,バグ\nSHOP-123,タスク\n",
    ],
)
def test_jiras_columns_are_known_by_what_they_hold(text):
    assert read_export(text) == JIRA_TICKETS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("Summary,Issue id,Issue Type,Labels\nA,10012,Bug,\n", "no column of keys"),
        ("Summary,Issue key,Issue id,Labels\nA,SHOP-12,10012,bug\n", "Jira calls it Issue Type"),
        ("ID,Title,State\n12,A,Done\n", "Work Item Type"),
        ("Issue key\nSHOP-12\n", "list the keys alone"),
        ("Issue key,Issue Type\nCrash,Bug\n", "none of its rows"),
        ('[{"number": 12, "title": "A"}]', "calls it labels"),
        ('[{"title": "A", "labels": []}]', "no column of keys"),
        ('[{"number": 12', "not valid JSON"),
        ('{"issues": []}', "not a list of issues"),
        ("SHOP-12\nSHOP-13,Story\n", "line 2"),
        ('Issue key,Issue Type,Summary\nSHOP-1,Bug,"A\nSHOP-2,Bug,B\n', "unclosed quote"),
        ("Summary,Issue key,Issue Type\nA, and B,SHOP-1,Bug\n", "line 2 has more cells"),
    ],
)
def test_a_bad_export_is_refused_with_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read_export(text)


TICKETS = JIRA_TICKETS | {
    "#12": True,
    "#13": False,
    "#14": None,
    "TEAM/SHOP#12": True,
    "AB#70": True,
    "AB#71": False,
}


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        ("SHOP-12 handle an empty basket", True),
        ("[shop-12] Add a guard", True),
        ("Shop 12 handle an empty basket (#900)", True),
        ("Handle an empty basket\n\nhttps://example.invalid/browse/SHOP-12", True),
        ("SHOP-123 fix a crash", False),
        ("SHOP-1 or SHOP-1234 or WORKSHOP-12 or SHOP-12a or shop-12.1", None),
        ("SHOP-123, SHOP-12: baskets", True),
        ("SHOP-123 coupons\n\nAs discussed in SHOP-12.", False),
        ("SHOP-123 coupons\n\nAlso fixes SHOP-9 and SHOP-12.", True),
        ('Revert "SHOP-12 handle an empty basket"', None),
        ("Handle an empty basket (#12)", True),
        ("Handle an empty basket, GH-12", True),
        ("Coupons\n\nFixes #13", False),
        ("Fix a crash, closes #14", None),
        ("Fix a crash (#13, #14)", None),
        ("Fix a crash\n\nIt came with SHOP-123.", None),
        ("Merged in topic (pull request #12)\n\nBaskets", True),
        ("Work around other/library#12, &#12; and #120", None),
        ("Baskets\n\nCloses https://example.invalid/team/shop/issues/12", True),
        ("Baskets\n\nSee https://example.invalid/other/library/issues/12", None),
        ("Baskets AB#70", True),
        ("Baskets AB#12", None),
        ("Baskets\n\nRelated work items: #71", False),
        ("Baskets (#70)", None),
    ],
)
def test_commits(message, verdict):
    assert tickets_say_fix(TICKETS, message) is verdict


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        ("Merge branch 'feature/shop-12-empty-basket'", True),
        ("Merge branch 'task_shop_12_basket'", True),
        ("Merge branch 'bugfix/SHOP-123'", False),
        ("Merge branch '12-empty-basket' into 'main'", True),
        ("Merge pull request #9 from team/issue-12\n\nBaskets", True),
        ("Merge pull request #9 from team/topic\n\nSHOP-12 baskets", True),
        ("Merged in SHOP-12-basket (pull request #13)", True),
        ("Merged PR 13: Baskets\n\nRelated work items: #70", True),
        ("Merge pull request #12 from team/topic\n\nBaskets", True),
        ("Merge pull request 'Baskets' (#12) from topic into main", True),
        ("Pull request #12: Baskets\n\nMerge in SHOP/app from topic to main", True),
        ("Merge branch 'topic' into 'main'\n\nBaskets\n\nSee merge request shop!12", None),
        ("Merge pull request #70 from team/topic\n\nBaskets", None),
        ("Merge branch 'main' into SHOP-12-basket", None),
        ("Merge pull request #9 from team/develop\n\nSHOP-12, SHOP-123", None),
        ('Merge pull request #9 from team/revert-8-SHOP-12\n\nRevert "SHOP-12 baskets"', None),
    ],
)
def test_merges(message, verdict):
    assert tickets_say_fix(TICKETS, message, is_merge=True) is verdict
