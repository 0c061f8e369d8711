"""Tables, as helpdesks export them and as people save them. All samples are model-written."""

import csv
import io
from datetime import UTC, datetime

import openpyxl
import pytest

from redraft.conversations.times import parse_time
from redraft.errors import DataError

CLEAN = """\
conversation_id,role,text,time
007,customer,"Hi, any café near?",2026-03-14 09:00
007,agent,None,2026-03-14 09:05
7,customer,Code?,2026-03-15 10:00
7,customer,Please,2026-03-15 10:01
7,agent,NA,2026-03-15 13:00
"""
HEADER, *ROWS = csv.reader(io.StringIO(CLEAN))
EXCHANGE = [["u: Where is it?", "a: On its way."]]


def saved(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def dated(pattern):
    return saved([HEADER, *([*row[:3], datetime.fromisoformat(row[3]).strftime(pattern)] for row in ROWS)])


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_one_message_a_row(turns):
    assert turns(CLEAN) == [["u: Hi, any café near?", "a: None"], ["u: Code?\nPlease", "a: NA"]]


AS_SAVED = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": "sep=;\n" + saved([HEADER, *ROWS], delimiter=";"),
    "tabs": saved([HEADER, *ROWS], delimiter="\t"),
    "title": "Support export, March\n\n" + CLEAN,
    "empty rows and a footer": saved([HEADER, [], ROWS[0], ["", "", "", ""], *ROWS[1:], ["5 rows"]]),
    "odd headers": saved([[" Conversation ID ", "ROLE", "Text ", "Time"], *ROWS]),
    "odd roles": CLEAN.replace("customer", " End-User").replace("agent", "AGENT"),
    "shuffled": saved([HEADER, *(ROWS[number] for number in (4, 1, 3, 0, 2))]),
    "repeated header": saved([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "day first": dated("%d/%m/%Y %H:%M"),
    "month first": dated("%m/%d/%y %I:%M %p"),
    "month names": dated("%b %d, %Y at %I:%M%p"),
    "date and time apart": saved([[*HEADER[:3], "Date", "Time"], *([*row[:3], *row[3].split()] for row in ROWS)]),
}


@pytest.mark.parametrize("variant", AS_SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, variant):
    assert read(AS_SAVED[variant]) == read(CLEAN)


def test_a_workbook_reads_as_the_csv(read):
    rows = [["Support export"], [], HEADER, *([*row[:3], datetime.fromisoformat(row[3])] for row in ROWS)]
    assert read(workbook(About=[["Made in March"]], Logs=rows), "a.xlsx") == read(CLEAN)
    with pytest.raises(DataError, match="--sheet"):
        read(workbook(March=rows, April=rows), "a.xlsx")
    assert read(workbook(March=rows[:4], April=rows), "a.xlsx", sheet="April") == read(CLEAN)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_asked_for(read, encoding):
    with pytest.raises(DataError, match="--encoding"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding) == read(CLEAN)


HELPDESKS = {
    "zendesk": """\
ticket_id,comment_id,requester_id,author_id,public,plain_body,created_at
1,11,70001,70001,true,Where is it?,2026-03-01T09:00:00Z
1,12,70001,90001,false,Secret.,2026-03-01T09:01:00Z
1,13,70001,90001,true,On its way.,2026-03-01T09:02:00Z
""",
    "freshdesk": """\
ticket_id,id,user_id,requester_id,description_text,incoming,private,body,body_text,created_at
1,12,90001,70001,Where is it?,FALSE,TRUE,<div>Secret.</div>,Secret.,2026-03-01 09:01:00
1,13,90001,70001,Where is it?,FALSE,FALSE,<div>On its way.</div>,On its way.,2026-03-01 09:02:00
1,14,70001,70001,Where is it?,TRUE,TRUE,<div>Secret.</div>,Secret.,2026-03-01 09:03:00
""",
    "intercom": """\
conversation_id,part_type,author_type,author_id,body,created_at
1,comment,lead,70001,<p>Where is it?</p>,1772355600
1,assignment,bot,1,,1772355601
1,note,admin,90001,<p>Secret.</p>,1772355602
1,comment,admin,90001,<p>On its way.</p>,1772355603
""",
    "help scout": """\
Conversation ID,Thread Type,Customer ID,Body,Created At
1,message,70001,On its way.,2026-03-01 09:02
1,lineitem,70001,Assigned to Sam,2026-03-01 09:01
1,note,70001,Secret.,2026-03-01 09:01
1,customer,70001,Where is it?,2026-03-01 09:00
""",
    "zammad": """\
ticket_id,sender,sender_id,created_by_id,type,internal,body
1,Customer,2,70001,web,false,Where is it?
1,System,3,1,email,false,Ticket created
1,Agent,1,90001,note,true,Secret.
1,Agent,1,90001,note,false,On its way.
""",
    "twitter": """\
tweet_id,author_id,inbound,created_at,text,response_tweet_id,in_response_to_tweet_id
1,FernhillCare,False,Sun Mar 01 09:02:00 +0000 2026,On its way.,,2.0
2,70001,True,Sun Mar 01 09:00:00 +0000 2026,Where is it?,1,
""",
    "pairs": "Customer,Agent,Subject,Message,Response,Internal note\n"
    "70001,Sam,Late,Where is it?,On its way.,She has asked this three times\n70002,Sam,Late,Hello?,,\n",
    "an unusual visibility column": """\
chat,sender,user_id,scope,message
1,visitor,70001,public,Where is it?
1,operator,70001,internal,Secret.
1,operator,70001,public,On its way.
""",
}


@pytest.mark.parametrize("layout", HELPDESKS)
def test_helpdesk_layouts_need_no_options(read, layout):
    [found] = read(HELPDESKS[layout])
    assert [(m.role, m.content) for m in found.messages] == [("user", "Where is it?"), ("assistant", "On its way.")]
    assert found.customer == "70001"
    assert found.messages[1].name != "70001"


NAMES = "dialogue,speaker,line\n1,Ana <ANA@x.org>,Where is it?\n1,Sam <sam@acme.example>,On its way.\n"


@pytest.mark.parametrize(
    "options", [{"agents": ("*@acme.example",)}, {"customers": ("ana*",)}, {"first_speaker": "customer"}]
)
def test_names_alone_do_not_say_who_answers(read, options):
    with pytest.raises(DataError, match=r"who is answering.*--agent"):
        read(NAMES)
    [found] = read(NAMES, **options)
    assert [(message.role, message.name) for message in found.messages] == [("user", "Ana"), ("assistant", "Sam")]
    assert found.customer == "ana@x.org"


def test_options_name_columns_and_values(turns):
    content = "k,w,said,lvl\n1,C,Where is it?,0\n1,S,Secret.,2\n1,S,On its way.,0\n"
    options = {"columns": {"conversation": "k", "role": "w", "text": "Said", "visibility": "lvl"}, "agents": ("s",)}
    with pytest.raises(DataError, match=r"line 2.*'0'.*--private"):
        turns(content, **options)
    assert turns(content, **options, private=("2",), public=("0",)) == EXCHANGE


@pytest.mark.parametrize(
    ("content", "options", "problem"),
    [
        ("a,b,c\n1,2,3\n", {}, "'a', 'b', 'c'.*--text-column"),
        ("role,text\nuser,hi\nagent,hello\n", {}, "--conversation-column"),
        ("customer,complaint,response\nAna,It is late,Sorry\n", {}, "--question-column"),
        ("ticket,author,body,resolution\n1,Ana,Late?,Fixed\n1,Sam,Sorry,Fixed\n", {}, "who is answering"),
        ("question,answer,Answer\na,b,c\n", {}, "two columns"),
        (CLEAN, {"columns": {"text": "body"}}, "no column 'body'"),
        (CLEAN, {"encoding": "klingon"}, "--encoding"),
        (CLEAN.replace("7,agent,NA", "7,tier2,NA"), {}, "'tier2'.*--agent"),
        (CLEAN.replace("agent,NA", "tier2,NA").replace("agent", "tier1"), {"agents": ("tier1",)}, "'tier2'"),
        (CLEAN.replace("agent,NA", ",NA"), {}, "line 6: the row has no role"),
        (NAMES, {"agents": ("Smaug",)}, "one side"),
        (CLEAN.replace("Code?", '"Code?'), {}, "line 4: a quote"),
        (CLEAN.replace("Code?", "Well, code?"), {}, "line 4: 5 cells"),
        (CLEAN.replace("007", "1.2E+17"), {}, "rounded"),
        (CLEAN.replace("2026-03-15 13:00", "teatime"), {}, "line 6.*'teatime'"),
        (CLEAN.replace("2026-03-14", "01/02/2026").replace("2026-03-15", "02/02/2026"), {}, "--date-order"),
        ("question,answer\na,b\n", {"since": datetime(2026, 1, 1)}, "--time-column"),
        (HELPDESKS["zendesk"].replace("false", ""), {}, "line 3.*--private"),
        (HELPDESKS["twitter"].replace(",1,\n", ",1,1\n"), {}, "circle"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_told_is_not_guessed(read, content, options, problem):
    with pytest.raises(DataError, match=problem):
        read(content, **options)


def test_since(read, report):
    assert [found.id for found in read(CLEAN, since=datetime(2026, 3, 15))] == ["7"]
    assert report.skipped == {"older than --since": 1}


def test_a_branching_thread_gives_each_reply_once(turns, report):
    content = """\
id,reply_to,author,role,text
1,,shop,agent,New sale!
2,1,ana,customer,Boots too?
3,1,bo,customer,Until when?
4,2,shop,agent,Yes.
5,2,shop,agent,All sizes.
6,3,shop,note,Check first.
7,6,shop,agent,Friday.
"""
    assert turns(content) == [
        ["a: New sale!", "u: Boots too?", "a: Yes.\nAll sizes."],
        ["a: New sale!", "u: Until when?", "a: Friday."],
    ]
    assert report.replies == 2


@pytest.mark.parametrize(
    "content",
    [
        "chat,turn,role,text\n1,10,bot,On its way.\n1,9,user,Where is it?\n",
        "chat,id,parent_id,role,text\n1,xq,zk,bot,On its way.\n1,zk,,user,Where is it?\n",
        "chat,id,role,text\n1,m1,user,Where is it?\n1,m2,bot,On its way.\n1,m2,bot,On its way.\n",
        "id,role,text\n1,user,Where is it?\n1,bot,On its way.\n",
    ],
)
def test_order_without_times(turns, content):
    assert turns(content) == EXCHANGE


def test_quotes_in_an_unquoted_tsv_are_text(turns):
    assert turns('question\tanswer\n"Eco" mode?\tIt is "on\n', "a.tsv") == [['u: "Eco" mode?', 'a: It is "on']]


@pytest.mark.parametrize(
    ("cells", "tags"),
    [(["vip, late order"], ["vip", "late order"]), (["vip late_order"], ["vip", "late_order"]), (["a b"], ["a b"])],
)
def test_tags(read, cells, tags):
    assert read(saved([["q", "a", "Tags"], ["Hi", "Hello", *cells]]))[0].tags == tags


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01T15:30:00+01:00",
        "1772375400",
        "1772375400000",
        "46082.604167",
        "20260301143000",
        "01/03/2026 2:30 PM",
        "1.3.26 14:30",
        "March 1st, 2026 9:30 a.m. EST",
        "Sun, 01 Mar 2026 16:30:00 GMT+2",
        "2026年3月1日 14:30",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text, "dmy") == datetime(2026, 3, 1, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("extra_column", "answer", "expected"),
    [
        ("QnaId", r"one\ntwo", "one\ntwo"),
        ("x", r"Two steps.\n\n1. Open C:\new\tools.\r\n2. Save.\n", "Two steps.\n\n1. Open C:\\new\\tools.\n2. Save."),
        ("x", r"Open C:\\new.\nSave.", "Open C:\\new.\nSave."),
        ("x", r'Type \n or print("Done.\n") as CORP\nina', r'Type \n or print("Done.\n") as CORP\nina'),
    ],
)
def test_escaped_line_breaks_are_decoded_and_other_backslashes_kept(turns, extra_column, answer, expected):
    assert turns(f"Question\tAnswer\t{extra_column}\nHow?\t{answer}\t1\n", "a.tsv") == [["u: How?", f"a: {expected}"]]
