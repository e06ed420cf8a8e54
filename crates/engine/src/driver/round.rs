//! The waves of a group's runs, put to a model as one batch.

use super::{Event, Group, Pool};
use crate::protocol::Call;
use kriterion_models::{Cancel, Fault, Request, Spec};

/// A call, with the lane of its run.
type Asked = (u64, Call);

impl<T> Group<'_, T> {
    /// False when there was nothing to ask, or no budget for it.
    pub(super) fn round(&mut self, pool: &mut Pool<'_>, cancel: &Cancel, on: &mut dyn FnMut(Event<'_>)) -> bool {
        let asked = self.gather();
        if asked.is_empty() {
            return false;
        }
        let mut lanes: Vec<u64> = asked.iter().map(|(id, _)| *id).collect();
        lanes.dedup();
        let Err(fault) = self.ask(&asked, pool, cancel, on) else { return true };
        // A batch fails whole. Asked apart, each run meets only a fault of its own.
        let apart = lanes.len() > 1 && !cancel.is_set();
        for id in lanes {
            let tape = &self.lane(id).driver.tape;
            let open = asked.iter().filter(|(of, call)| *of == id && !tape.iter().any(|entry| entry.call == call.id));
            let open: Vec<Asked> = open.cloned().collect();
            if !open.is_empty()
                && let Err(fault) = if apart { self.ask(&open, pool, cancel, on) } else { Err(fault.clone()) }
            {
                self.lane(id).fail(fault.into());
            }
        }
        true
    }

    /// Takes the calls for the oldest run's model, as far as the budget goes.
    fn gather(&mut self) -> Vec<Asked> {
        let (mut asked, mut total) = (Vec::<Asked>::new(), self.committed());
        for (id, (_, lane)) in &mut self.lanes {
            for priced in std::mem::take(&mut lane.batched) {
                let same_model = asked.first().is_none_or(|(_, first)| first.model == priced.call.model);
                if same_model && self.budget.covers(total + priced.at_most) {
                    total = total + priced.at_most;
                    asked.push((*id, priced.call));
                } else {
                    lane.batched.push(priced);
                }
            }
        }
        asked
    }

    fn ask(
        &mut self,
        asked: &[Asked],
        pool: &mut Pool<'_>,
        cancel: &Cancel,
        on: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Fault> {
        let spec = &asked[0].1.model;
        let repeats_itself = spec.parse::<Spec>().is_ok_and(|spec| spec.repeats_itself());
        let askers = arrange(asked, repeats_itself);
        let batch: Vec<Request> = askers.iter().map(|same| same[0].1.request.clone()).collect();
        pool.get(spec)?.complete(&batch, cancel, &mut |index, reply| {
            for (id, call) in &askers[index] {
                let prices = self.prices;
                self.spent = self.lane(*id).keep(call, reply.clone(), prices, cancel, on) + self.spent;
            }
        })
    }
}

/// Puts prompts with a common prefix side by side. With `merge`, runs that make the same request share its place.
fn arrange(asked: &[Asked], merge: bool) -> Vec<Vec<&Asked>> {
    let mut sorted: Vec<&Asked> = asked.iter().collect();
    sorted.sort_by_key(|(_, call)| (&call.request.system, &call.request.segments, call.request.seed));
    let mut places: Vec<Vec<&Asked>> = Vec::new();
    for each in sorted {
        // Two calls of one run are two samples, however alike.
        let twin = |other: &&Asked| other.0 != each.0 && other.1.request == each.1.request;
        match places.last_mut().filter(|place| merge && place.iter().all(twin)) {
            Some(place) => place.push(each),
            None => places.push(vec![each]),
        }
    }
    places
}
