//! How the rows of an audit were gathered, as far as the user says or the other columns show.

use std::collections::HashSet;

use learnable_certify::{Copies, Design, Grouping, Questions};
use learnable_core::Target;
use learnable_core::prelude::*;
use learnable_model::Notice;

use super::{Case, every};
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
        let (groups, grouping) = self.groups(rows, targets, notify)?.unzip();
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
        notify: Notify<'_>,
    ) -> Result<Option<(Vec<usize>, Grouping)>> {
        let (frame, others, all) = (self.frame, &self.picked.others, Vec::from_iter(0..rows.len()));
        if let Some(column) = self.picked.group {
            let own = frame.targets_in(column)?.select(rows);
            let groups = Classes::encode(&every(&own, own.labels(&[])?, "the group")?).1;
            return Ok(Some((groups, Grouping::Column(frame.header().names()[column].clone()))));
        }
        if self.audit.group == Group::None {
            return Ok(None);
        }
        if let Some(found) = groups::find(frame, others, rows, &all, targets) {
            notify(Notice::Grouped {
                column: found.name.clone(),
                groups: HashSet::<_>::from_iter(&found.groups).len(),
            });
            return Ok(Some((found.groups, Grouping::Column(found.name))));
        }
        // A column that is no use as a feature only keeps copies from being seen.
        let Some(features) = (!others.is_empty()).then(|| frame.features(others).ok()).flatten()
        else {
            return Ok(None);
        };
        let sample = Sample::new(some_rows(&features, rows)?, targets.to_vec())?;
        let Some(copies) = Copies::find(&sample, &all, self.context)? else { return Ok(None) };
        let families = copies.families().to_vec();
        notify(Notice::Copies {
            rows: all.iter().filter(|&&row| families[row] != row).count(),
            are_left_out: false,
        });
        Ok(Some((families, Grouping::Copies)))
    }
}
