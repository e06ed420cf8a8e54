//! The example cases, built into the binary.

use kriterion_core::load::Sources;
use kriterion_workbook::InMemory;
use std::sync::Arc;

macro_rules! text {
    ($($part:literal),+) => {
        include_str!(concat!("../examples" $(, "/", $part)+))
    };
}

macro_rules! example {
    ($name:literal $(, $charter:literal)*) => {
        ($name, || Sources {
            case: text!($name, "case.toml").into(),
            economics: Some(text!($name, "economics.toml").into()),
            injection: Some(text!($name, "injection.toml").into()),
            charters: vec![$(($charter.into(), text!($name, "charters", $charter).into())),*],
            workbooks: None,
        })
    };
}

type Example = (&'static str, fn() -> Sources);

const EXAMPLES: [Example; 7] = [
    example!("coding-agent-rollout"),
    example!("invisible-ai-control-plane"),
    example!(
        "international-platform",
        "cfo.toml",
        "ciso.toml",
        "cro_compliance.toml",
        "cto.toml",
        "regional_director.toml"
    ),
    example!("data-centre-exit"),
    example!("saas-renewal"),
    ("trade-portal", trade_portal),
    ("warehouse-robots", warehouse_robots),
];

fn trade_portal() -> Sources {
    let (_, texts): Example = example!("trade-portal");
    let workbook = InMemory(include_bytes!("../examples/trade-portal/model.xlsx")[..].into());
    Sources { workbooks: Some(Arc::new(workbook)), ..texts() }
}

fn warehouse_robots() -> Sources {
    let (case, economics) = (text!("warehouse-robots", "case.toml"), text!("warehouse-robots", "economics.toml"));
    Sources { case: case.into(), economics: Some(economics.into()), ..Sources::default() }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    EXAMPLES.iter().map(|(name, _)| *name)
}

pub fn find(name: &str) -> Option<Sources> {
    EXAMPLES.iter().find(|(each, _)| *each == name).map(|(_, sources)| sources())
}

/// Files that come with an example and are no part of its case: what the lab expects of a run, or a recorded run.
pub fn companions(name: &str) -> Vec<(String, &'static str)> {
    macro_rules! companion {
        ($name:literal, $file:literal) => {
            ($name, $file, text!($name, $file))
        };
    }
    let companions = [
        companion!("coding-agent-rollout", "expected.toml"),
        companion!("invisible-ai-control-plane", "expected.toml"),
        companion!("warehouse-robots", "recording.jsonl"),
    ];
    companions.into_iter().filter(|(each, ..)| *each == name).map(|(_, file, text)| (file.into(), text)).collect()
}
