//! How the rows of an audit were gathered, as far as the user says or the other columns show.

use learnable_certify::{Design, Grouping, Questions};
use learnable_core::Target;
use learnable_core::prelude::*;
use learnable_data::Kind;
use learnable_model::Notice;

use super::{Case, every};
use crate::groups::{Found, Link, Search};
use crate::order::Order;
use crate::training::some_rows;
use crate::{Group, Notify, Time, groups, segmenting};

pub(super) struct Scored {
    groups: Option<Vec<usize>>,
    weights: Option<Vec<f64>>,
    order: Option<Order>,
    pub(super) questions: Questions,
}

impl Scored {
    pub(super) fn design(&self) -> Design<'_> {
        Design {
            groups: self.groups.as_deref(),
            weights: self.weights.as_deref(),
            times: self.order.as_ref().map(|it| &it.times[..]),
        }
    }
}

impl Case<'_> {
    /// Of these `rows` of the frame, which have these `targets`.
    pub(super) fn scored<T: Target>(
        &self,
        rows: &[usize],
        targets: &[T],
        notify: Notify<'_>,
    ) -> Result<Scored> {
        let (frame, all) = (self.frame, Vec::from_iter(0..rows.len()));
        let order = match (self.picked.time, &self.audit.time) {
            (Some(column), _) => Some(Order::given(&mut frame.clone(), column, rows)?),
            (_, Time::Auto) => Order::among(frame, &self.picked.others, rows, &all),
            _ => None,
        };
        let (groups, grouping) = self.groups(rows, targets, order.as_ref(), notify)?.unzip();
        let mut questions = Questions::new();
        (questions.grouping, questions.period) = (grouping, order.as_ref().map(Order::period));
        questions.segments = segmenting::by_columns(frame, &self.audit.by, rows, &all)?;
        let weights = self.picked.weights.map(|column| self.numbers(column, rows)).transpose()?;
        Ok(Scored { groups, weights, order, questions })
    }

    fn groups<T: Target>(
        &self,
        rows: &[usize],
        targets: &[T],
        order: Option<&Order>,
        notify: Notify<'_>,
    ) -> Result<Option<(Vec<usize>, Grouping)>> {
        let (frame, others, all) = (self.frame, &self.picked.others, Vec::from_iter(0..rows.len()));
        if let Some(column) = self.picked.group {
            let own = frame.targets_in(column)?.select(rows);
            let groups = Classes::encode(&every(&own, own.labels(&[])?, "the group")?).1;
            groups::remark_on_largest(frame, column, rows, &groups, notify)?;
            return Ok(Some((groups, Grouping::Column(frame.header().names()[column].clone()))));
        }
        if self.audit.group == Group::None {
            return Ok(None);
        }
        let link = match groups::find(frame, others, rows, &all, targets) {
            Some(found) if found.is_named => Some(Link::Column(found)),
            column => self.link(rows, targets, order, column)?,
        };
        let Some(link) = link else { return Ok(None) };
        let grouping = link.grouping();
        let groups = match link {
            Link::Column(found) => {
                notify(found.notice());
                groups::remark_on_largest(frame, found.column, rows, &found.groups, notify)?;
                found.groups
            }
            Link::Related(related) => {
                notify(related.notice());
                related.groups
            }
            Link::Copies(copies) => {
                let rows = all.iter().filter(|&&row| copies.families()[row] != row).count();
                notify(Notice::Copies { rows, are_left_out: false });
                copies.families().to_vec()
            }
        };
        Ok(Some((groups, grouping)))
    }

    /// What the other columns show, one of which may be a `column` that seems to group the rows.
    fn link<T: Target>(
        &self,
        rows: &[usize],
        targets: &[T],
        order: Option<&Order>,
        column: Option<Found>,
    ) -> Result<Option<Link>> {
        let (frame, others, all) = (self.frame, &self.picked.others, Vec::from_iter(0..rows.len()));
        // A column that is no use as a feature only keeps copies from being seen.
        let Some(features) = (!others.is_empty()).then(|| frame.features(others).ok()).flatten()
        else {
            return Ok(column.map(Link::Column));
        };
        let sample = &Sample::new(some_rows(&features, rows)?, targets.to_vec())?;
        let has_times = |&at: &usize| frame.has_times(at, rows.iter().copied());
        let kinds = others.iter().map(|at| if has_times(at) { Kind::Time } else { Kind::Number });
        let mut search = Search { sample, kinds: kinds.collect(), order, deciding: &all };
        search.judge_kinds(rows)?;
        let find = |deciding: &[usize]| groups::find(frame, others, rows, deciding, targets);
        search.link(column, find, self.context)
    }
}
