//! The neocognitron (Fukushima and Miyake, 1982).

mod stage;

use learnable_core::ndarray::Array3;
use learnable_core::prelude::*;
use learnable_core::{ColumnNames, Row, setting};
use learnable_linalg::InTasks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use stage::{Stage, StageCells, Winner};

use crate::Shape;
use crate::stored::checked_on_loading;

const IMAGES_PER_TASK: usize = 8;

/// Settings for a stack of [`Stage`]s that learns features of images without labels, and answers to
/// them wherever they lie (Fukushima and Miyake, 1982).
///
/// The stages learn by competition, each after the one below, on the rows in their order. An image
/// takes O(pixels × weights) time in a stage. No pixel may be negative, and row weights are refused.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_neural::{Neocognitron, Stage};
///
/// // A short stroke on 9 × 9 pixels.
/// let stroke = |at: usize| {
///     Features::new(Array2::from_shape_fn((1, 81), |(_, pixel)| f64::from((at..at + 3).contains(&pixel))))
/// };
/// let model = Neocognitron::new().stages([Stage::new(4, 3)]).fit(&stroke(20)?)?;
/// let (here, there) = (model.transform(&stroke(20)?)?, model.transform(&stroke(49)?)?);
/// assert!(here.to_dense()?.sum() > 0.0 && (here.to_dense()? - there.to_dense()?).abs().sum() < 1e-12);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Neocognitron {
    /// The images' shape, as for a [`ConvNet`](crate::ConvNet::shape).
    #[setting(into)]
    shape: Vec<usize>,
    /// The stages from the input up. The default one has 12 planes of 3 × 3.
    #[setting(default = vec![Stage::default()], into, unlisted)]
    stages: Vec<Stage>,
    /// How often each stage sees each image.
    #[setting(default = 5, domain = AtLeast(1))]
    epochs: usize,
}

impl Unsupervised for Neocognitron {
    type Model = NeocognitronModel;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<NeocognitronModel> {
        self.check_domains()?;
        context.install(|| {
            sample.refuse_weights("a neocognitron")?;
            setting::at_least("stages", self.stages.len(), 1)?;
            let epochs = self.epochs;
            let (rows, input) =
                (sample.features().rows()?, Shape::of_image(&self.shape, sample.n_features())?);
            let mut trained: Vec<StageCells> = Vec::new();
            for (number, stage) in self.stages.iter().enumerate() {
                let mut cells = stage.cells(
                    trained.last().map_or(input, StageCells::output),
                    &context.child(number),
                )?;
                for epoch in 1..=epochs {
                    for row in rows.iter() {
                        cells.compete(respond(&trained, input, row)?.view())?;
                    }
                    context.report(
                        "epochs",
                        number * epochs + epoch,
                        Some(self.stages.len().saturating_mul(epochs)),
                    )?;
                }
                trained.push(cells);
            }
            Ok(NeocognitronModel(Stack {
                stages: trained,
                columns: ColumnNames::of(sample.features()),
            }))
        })
    }
}

/// A fitted [`Neocognitron`]. It transforms an image into the outputs of its last C-cells.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stack")]
pub struct NeocognitronModel(Stack);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stack {
    stages: Vec<StageCells>,
    #[serde(default)]
    columns: ColumnNames,
}

checked_on_loading!(NeocognitronModel, Stack, |it| {
    !it.stages.is_empty() && it.stages.windows(2).all(|pair| pair[0].output() == pair[1].input())
});

impl NeocognitronModel {
    /// The trained stages, from the input up.
    pub fn stages(&self) -> &[StageCells] {
        &self.0.stages
    }
}

impl Transform for NeocognitronModel {
    fn transform(&self, features: &Features) -> Result<Features> {
        let stages = self.stages();
        let (input, output) = (stages[0].input(), stages[stages.len() - 1].output());
        let features = self.0.columns.arrange(features, input.n_values())?;
        let rows = features.rows()?;
        let images = (0..rows.n_rows()).into_par_iter().in_tasks_of(IMAGES_PER_TASK);
        let responses = images.map(|row| respond(stages, input, rows.row(row)));
        let values = responses.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        Features::new(
            Array2::from_shape_vec((rows.n_rows(), output.n_values()), values)
                .map_err(Error::other)?,
        )
    }
}

/// The C-cells of the last of `stages`, or the image itself if there is none.
fn respond(stages: &[StageCells], input: Shape, row: Row<'_>) -> Result<Array3<f64>> {
    let mut image = Array3::zeros((input.height, input.width, input.channels));
    row.add_to(image.as_slice_mut().expect("a new array"), 1.0);
    stages.iter().try_fold(image, |image, stage| stage.c_cells(image.view()))
}
