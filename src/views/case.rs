//! A case and its appraisal. Every figure and sentence comes from the blocks that the pages show.

use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::Case;
use kriterion_service::actuals::TrackRecord;
use kriterion_web::Analysis;
use kriterion_web::document::Block;
use kriterion_web::wording::name;

pub fn heading(case: &Case) -> Block {
    let brief = &case.brief;
    let blocks = vec![Block::Question((&brief.decision_requested).into()), Analysis::new(case, None).realism()];
    Block::part(format!("{} ({})", brief.title, brief.id), blocks)
}

pub fn findings(analysis: &Analysis<'_>) -> Vec<Block> {
    Some(analysis.findings())
        .filter(|blocks| !blocks.is_empty())
        .unwrap_or_else(|| vec![Block::paragraph("No findings.")])
}

/// What a reader should know of a case before any model speaks.
pub fn summary(case: &Case, appraisal: Option<&Appraisal>) -> Vec<Block> {
    let analysis = Analysis::new(case, appraisal);
    let title = |id: &str| if id == "proposal" { "The proposal".into() } else { format!("The proposal: {}", name(id)) };
    let headline = appraisal.map(|all| Block::part(title(&all.preferred.id), analysis.headline()));
    [heading(case)].into_iter().chain(headline).chain(findings(&analysis)).collect()
}

/// The answer first, then the tables behind it.
pub fn appraisal(case: &Case, appraisal: &Appraisal, record: &TrackRecord) -> Vec<Block> {
    let analysis = Analysis::new(case, Some(appraisal));
    // A what-if says so again, since the top has scrolled away.
    let is_what_if = |block: &Block| matches!(block, Block::Notice(notice) if notice.mark.0 == "what-if");
    let what_if = analysis.headline().into_iter().filter(is_what_if).collect();
    let record = kriterion_web::track_record::beside(record, Some(appraisal));
    [summary(case, Some(appraisal)), record, analysis.numbers(), what_if].concat()
}
