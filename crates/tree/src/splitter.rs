//! The `splitter` setting.

use learnable_core::setting::SettingType;
use serde::{Deserialize, Serialize};

/// Which split each column offers to a node, which then takes the best offer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TreeSplitter {
    /// The one that gains most.
    #[default]
    Best,
    /// A threshold drawn uniformly between the node's least and greatest value, or a random subset
    /// of its levels (Geurts, Ernst and Wehenkel, 2006). Such trees are meant to be averaged.
    Random,
}
