use super::browser::Browser;
use super::{CASE, at, example};
use crate::common::Sandbox;
use crate::server::Server;

const MARKUP: &str = "\"'></textarea><img src=x>{{ 7 }}";

fn is_hidden(field: &str) -> bool {
    ["version", "once", "entry"].contains(&field) || field.starts_with("was.")
}

#[test]
fn a_form_that_is_saved_untouched_changes_no_byte() {
    let (sandbox, server) = (Sandbox::with_example("data-centre-exit"), Server::recommending("PILOT"));
    let browser = Browser::open(&sandbox, &server);
    let files = || [sandbox.read("case/case.toml"), sandbox.read("case/economics.toml")];
    let before = files();
    for page in [
        "/question",
        "/discounting",
        "/evidence/1",
        "/assumptions/0",
        "/lines/0",
        "/stages/0",
        "/options/1",
        "/text?file=case.toml",
    ] {
        browser.submit(&at(page), &[]).says("Saved.");
        assert_eq!(files(), before, "{page}");
    }
}

#[test]
fn figures_are_taken_as_typed_and_comments_stay() {
    let (sandbox, _server, browser) = example();
    let before = sandbox
        .read("case/economics.toml")
        .replace("discount_rate = 0.10", "# From treasury\ndiscount_rate = 0.10 # a year");
    sandbox.write("case/economics.toml", &before);
    browser.submit(&at("/discounting"), &[("discount_rate", "7.5%")]).says("Discounted at 7.5%");
    assert_eq!(sandbox.read("case/economics.toml"), before.replace("0.10 #", "0.075 #"));

    let assumption = [
        ("label", "Seat price"),
        ("value", "£1.2k"),
        ("range.0", "900"),
        ("range.1", "£1,500"),
        ("owner", "CFO"),
        ("evidence_strength", "LOW"),
    ];
    browser.submit(&at("/assumptions/new"), &assumption).says("£900 to £1,500");
    let value = || sandbox.json("econ case")["npv"]["mid"].as_f64().unwrap();
    let earlier = value();
    browser.submit(
        &at("/lines/new"),
        &[("label", "Seats"), ("kind", "cost"), ("formula", "2k × seat_price * 10%"), ("at", "0")],
    );
    assert!((earlier - value() - 240_000.0).abs() < 0.01);
}

#[test]
fn an_error_stands_beside_its_field_and_what_was_typed_stays() {
    let (sandbox, _server, browser) = example();
    let before = [sandbox.read("case/case.toml"), sandbox.read("case/economics.toml")];
    for (page, field, typed, error) in [
        ("/question", "ask.amount", "$2m", "GBP"),
        ("/question", "title", "", "Fill this in"),
        ("/discounting", "discount_rate", "8", "could be 8% or 800%"),
        ("/assumptions/0", "value", "99%", "outside its range"),
        ("/lines/2", "formula", "suport_cost", "Did you mean “support_cost”?"),
        ("/lines/2", "at", "9", "after the last"),
    ] {
        let page = browser.submit(&at(page), &[(field, typed)]);
        assert!(page.error(field).is_some_and(|text| text.contains(error)), "{field}: {}", page.text());
        assert_eq!(page.value(field), typed);
    }
    assert_eq!([sandbox.read("case/case.toml"), sandbox.read("case/economics.toml")], before);
}

#[test]
fn of_two_edits_at_once_one_is_saved_and_the_other_is_told() {
    let (sandbox, _server, browser) = example();
    let form = browser.get(&at("/question"));
    let pages = std::thread::scope(|scope| {
        let (browser, form) = (&browser, &form);
        ["First", "Second"]
            .map(|title| scope.spawn(move || (title, browser.send(form, &[("title", title)]))))
            .map(|edit| edit.join().unwrap())
    });
    let saved = sandbox.read("case/case.toml");
    assert_eq!(pages.iter().filter(|(_, page)| page.status == 409).count(), 1);
    for (title, page) in pages {
        assert_eq!(saved.contains(&format!("title = \"{title}\"")), page.status == 200);
        if page.status == 409 {
            assert_eq!(page.value("title"), title);
            assert_eq!(browser.send(&page, &[]).says("changed somewhere else").status, 409);
        }
    }

    // Back to a form, or a second tab, once the list has changed.
    let [edit, delete, gone] =
        ["/lines/support", "/lines/support/delete", "/lines/training"].map(|page| browser.get(&at(page)));
    browser.submit(&at("/lines/training/delete"), &[]).says("Deleted.");
    browser.send(&edit, &[("label", "Help desk")]).says("Help desk").says("Productivity benefit");
    assert_eq!(browser.send(&delete, &[]).status, 409);
    let gone = browser.send(&gone, &[("label", "Mine")]).says("no longer in the case");
    assert_eq!((gone.status, gone.value("label")), (409, "Mine".into()));
}

#[test]
fn a_form_that_is_sent_twice_at_once_is_done_once_and_can_be_undone() {
    let (sandbox, _server, browser) = example();
    let (before, form) = (sandbox.read("case/economics.toml"), browser.get(&at("/lines/new")));
    let send = || browser.send(&form, &[("label", "iPad leases"), ("kind", "cost"), ("formula", "£5k")]);
    std::thread::scope(|scope| [scope.spawn(send), scope.spawn(send)].map(|sent| sent.join().unwrap()));
    let page = send().says("Saved.").says("sent twice, and done once");
    assert_eq!((page.text().matches("iPad leases").count(), page.text().matches("IPad").count()), (1, 0));

    let stale = browser.get(&at("/undo"));
    browser.submit(&at("/question"), &[("title", "Later")]);
    browser.send(&stale, &[]).says("Nothing was changed");
    browser.submit(&at("/undo"), &[]).says("Undid the change to the question");
    browser.send(&browser.get(&at("/undo")), &[("redo", "")]).says("Undid the addition of the line “iPad leases”");
    assert_eq!(sandbox.read("case/economics.toml"), before);
}

#[test]
fn a_case_saved_in_another_encoding_says_so_and_can_be_removed() {
    let (sandbox, _server, browser) = example();
    sandbox.write("case/case.toml", b"[case]\ntitle = \"\xa35m\"\n");
    let page =
        browser.get(CASE).says("line 2 is not valid UTF-8").says("Save it again as UTF-8").says("Remove this case");
    assert_eq!(page.status, 200);
    browser.submit(&at("/remove"), &[]).says("The case is removed");
}

#[test]
fn deleting_removes_citations_but_never_breaks_a_formula() {
    let (sandbox, _server, browser) = example();
    browser.submit(&at("/evidence/3/delete"), &[]).says("Deleted.");
    assert!(!(sandbox.read("case/case.toml") + &sandbox.read("case/economics.toml")).contains("\"ev-004\""));
    browser.submit(&at("/assumptions/0/delete"), &[]).says("needed by the line “Productivity benefit”");
    sandbox.ok("check case");
    browser.submit(&at("/remove"), &[]).says("Welcome");
    assert_eq!(std::fs::read_dir(sandbox.path(".removed")).unwrap().count(), 1);
}

#[test]
fn stages_move_and_a_renamed_option_keeps_its_lines() {
    let (sandbox, _server, browser) = example();
    browser.submit(
        &at("/stages/new"),
        &[("label", "Survey"), ("action", "DISCOVERY"), ("amount", "£5k"), ("place", "after discovery")],
    );
    assert_eq!(sandbox.json("econ case")["ladder"][1]["id"], "survey");

    browser.submit(&at("/options/new"), &[("name", "Buy it")]).says("Buy it");
    browser.submit(&at("/lines/2"), &[("options", "Buy_it")]).says("Saved.");
    browser.submit(&at("/options/Buy_it"), &[("name", "Rent it"), ("preferred", "yes")]).says("Saved.");
    assert_eq!(sandbox.json("econ case")["id"], "Rent_it");
    browser.submit(&at("/options/Rent_it/delete"), &[]).says("alone has the line “Support team”");
}

#[test]
fn a_case_that_does_not_load_opens_and_is_mended_a_problem_at_a_time() {
    let (sandbox, _server, browser) = example();
    let sound = sandbox.read("case/economics.toml");
    sandbox.write(
        "case/economics.toml",
        sound.replace("\"support_cost\"", "\"suport\"").replace("amount = 50_000", "amount = \"fifty\""),
    );
    browser.get("/").says("2 problems");
    browser.get(CASE).says("Support team").says("“fifty”");
    browser.submit(&at("/lines/2"), &[("formula", "support_cost")]).says("The case has problems");
    browser.submit(&at("/stages/0"), &[("amount", "£50k")]).says("Saved.");
    assert_eq!(sandbox.read("case/economics.toml"), sound);

    sandbox.write("case/economics.toml", sound.clone() + "[[stages\n");
    browser.get(&at("/lines")).says("Not valid TOML");
    browser.submit(&at("/lines/new"), &[("label", "More"), ("kind", "cost"), ("formula", "1")]).says("damaged");
    browser.submit(&at("/text?file=economics.toml"), &[("text", &sound)]).says("Net present value");
}

#[test]
fn a_what_if_is_the_engines_and_is_saved_only_when_asked() {
    let (sandbox, _server, browser) = example();
    let before = sandbox.read("case/case.toml");
    let expected = sandbox.json("econ case --set as-productivity-uplift=0.05")["npv"]["mid"].as_f64().unwrap();
    let page = browser.get(&at("/what-if?set.as-productivity-uplift=5%25")).says("This is not the case as written");
    let page = page.says(&kriterion_core::money::Currency("GBP").short(expected));
    assert_eq!(sandbox.read("case/case.toml"), before);
    browser.send(&page, &[("intent", "save")]).says("Saved to the case");
    assert_eq!(sandbox.json("econ case")["npv"]["mid"], expected);
}

#[test]
fn markup_in_any_field_stays_text() {
    let sandbox = Sandbox::with_example("invisible-ai-control-plane");
    let server = Server::start(|turn| {
        for (key, value) in turn.reply.as_object_mut().into_iter().flatten() {
            match value.as_str() {
                _ if key == "recommendation" => *value = "PILOT".into(),
                Some(text) if text.starts_with("Scripted") => *value = format!("{text} <img src=x>").into(),
                _ => {}
            }
        }
    });
    let browser = Browser::open(&sandbox, &server);
    let is_inert =
        |page: &super::browser::Page| assert!(page.status < 500 && !page.html.contains("<img"), "{}", page.html);
    // Every field at once, which most forms refuse and show again. Then each text, which is stored.
    let mark_up = |path: &str, texts: &[&str], others: &[(&str, &str)]| {
        let form = browser.get(path);
        let names: Vec<String> =
            form.fields().into_iter().map(|(name, _)| name).filter(|name| !is_hidden(name)).collect();
        let changes: Vec<(&str, &str)> =
            texts.iter().map(|name| (*name, MARKUP)).chain(others.iter().copied()).collect();
        if names.len() > texts.len() || !others.is_empty() {
            let refused = browser.send(&form, &names.iter().map(|name| (&**name, MARKUP)).collect::<Vec<_>>());
            assert!(refused.html.contains("data-refused"), "{path}");
            assert_eq!(refused.value(texts[0]), MARKUP);
            is_inert(&refused);
        }
        let saved = browser.send(&form, &changes);
        assert!(saved.html.contains("data-news=\"done\""), "{path}: {}", saved.text());
        is_inert(&saved);
    };
    let question = ["title", "decision_requested", "decision_owner", "ask.duration", "sponsor", "strategic_objectives"];
    mark_up("/new", &question[..4], &[("ask.amount", "1")]);
    mark_up(&at("/question"), &question, &[]);
    mark_up(&at("/evidence/0"), &["claim", "source", "period", "quote", "url", "tags"], &[]);
    mark_up(&at("/assumptions/0"), &["label", "owner", "unit"], &[]);
    mark_up(&at("/lines/0"), &["label"], &[]);
    mark_up(&at("/stages/1"), &["label", "duration"], &[]);
    mark_up(&at("/options/1"), &["name"], &[]);
    is_inert(&browser.submit(&at("/discounting"), &[("currency", MARKUP), ("discount_rate", MARKUP)]));
    is_inert(&browser.submit(&at("/committee"), &[("model", "other"), ("other", MARKUP), ("address", MARKUP)]));
    is_inert(&browser.upload(&at("/import/evidence"), "<img src=x>.csv", "claim,source\n<img src=x>,<img src=x>\n"));

    let run = browser.submit(&at("/committee"), &[]).path;
    browser.wait_for(&run, "Your own view first");
    mark_up(&run, &["note", "owner"], &[("action", "PILOT")]);
    mark_up(
        &format!("{run}/decide"),
        &["rationale", "owner", "gate", "overrides"],
        &[("action", "PILOT"), ("disposition", "accept")],
    );
    let contract = ["name-0", "baseline-0", "target-0", "source-0", "kill", "next_decision", "owner"];
    let second =
        [("rows", "2"), ("name-1", "uptake"), ("baseline-1", "none"), ("target-1", "some"), ("source-1", "log")];
    mark_up(&format!("{run}/contract"), &contract, &[&second[..], &[("review_date", "1 June 2099")]].concat());
    mark_up(&format!("{run}/review"), &["source", "note"], &[("measure-1", MARKUP)]);

    let of_case = [
        "",
        "/question",
        "/evidence",
        "/evidence/0",
        "/evidence/0/delete",
        "/assumptions",
        "/assumptions/0",
        "/options",
        "/lines",
        "/lines/0",
        "/stages",
        "/stages/0",
        "/what-if",
        "/committee",
        "/remove",
        "/text?file=case.toml",
    ];
    let of_run = ["", "/paper", "/paper.html", "/decide", "/contract", "/review"].map(|page| format!("{run}{page}"));
    for path in of_case.map(at).into_iter().chain(of_run).chain(["/".into()]) {
        is_inert(&browser.get(&path).says("<img src=x>{{ 7 }}"));
    }
}
