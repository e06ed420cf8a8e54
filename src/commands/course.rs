//! `stop`, `hold` and `continue`.

use crate::act_as::ActAs;
use crate::stored_run::{StoredRun, with_flag};
use jiff::ZonedDateTime;
use kriterion_service::account::{self, Course, CourseForm};

#[derive(clap::Args)]
#[command(mut_arg("run", |run| run.help("A case's id, or any run of it")))]
struct Change {
    #[command(flatten)]
    run: StoredRun,
    /// Who is accountable
    #[arg(long, value_name = "TEXT", required_unless_present = "as_person")]
    owner: Option<String>,
    #[command(flatten)]
    who: ActAs,
    /// Why, in the person's own words
    #[arg(long, value_name = "TEXT")]
    rationale: String,
}

macro_rules! command {
    ($module:ident, $course:ident, $help:literal) => {
        pub mod $module {
            #[derive(clap::Args)]
            #[command(about = $help)]
            pub struct Args {
                #[command(flatten)]
                change: super::Change,
            }

            pub fn run(args: Args) -> anyhow::Result<()> {
                args.change.record(super::Course::$course)
            }
        }
    };
}

command!(stop, Stop, "Stop funded work. What was released stays on record");
command!(hold, Hold, "Put funded work on hold, with no more money");
command!(go_on, Continue, "Go on with funded work after a hold, a stop or a trip, with no more money");

impl Change {
    fn record(self, course: Course) -> anyhow::Result<()> {
        let folder = self.run.any_of_case()?;
        let actor = self.who.actor(folder.path())?;
        let form = CourseForm { owner: self.who.owner(self.owner), rationale: self.rationale, acts_seen: None };
        let recorded = account::change_course(&folder, course, &form, &actor, &ZonedDateTime::now());
        self.run.show(&recorded.map_err(with_flag)?)
    }
}
