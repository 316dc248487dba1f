//! One stage of the neocognitron: S-cells that learn features, and C-cells that forgive their place.

use learnable_core::ndarray::{Array3, ArrayView2, ArrayView3, Axis, s};
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::setting;
use learnable_linalg::product;
use serde::{Deserialize, Serialize};

use crate::Shape;
use crate::float::matrix;
use crate::layer::{Window, count};
use crate::stored::checked_on_loading;

/// Settings for one stage of a [`Neocognitron`](crate::Neocognitron).
///
/// An S-cell sees a square of the input u, padded with zeros. With the learned weights a and b it
/// gives max(0, (1 + Σ a·u) / (1 + b·v·r/(1 + r)) − 1), where v = √(Σ c·u²) and the fixed c are
/// binomial and sum to 1. A C-cell adds up an area of its own S-plane into e, and gives
/// x / (saturation + x) for x = max(0, (1 + e) / (1 + the mean of e over the planes) − 1).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stage {
    planes: usize,
    size: usize,
    selectivity: f64,
    learning_rate: f64,
    saturation: f64,
    pooling: Option<(usize, usize)>,
    initial_weight: f64,
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            planes: 12,
            size: 3,
            selectivity: 4.0,
            learning_rate: 10.0,
            saturation: 0.5,
            pooling: None,
            initial_weight: 0.1,
        }
    }
}

impl Stage {
    /// So many planes of S-cells that see a square with the odd side `size`. By default each plane
    /// has one C-cell, which adds up all of it.
    pub fn new(planes: usize, size: usize) -> Self {
        Self { planes, size, ..Self::default() }
    }

    /// r: the higher, the more exactly an input must match. 4 by default.
    #[must_use]
    pub fn selectivity(self, selectivity: f64) -> Self {
        Self { selectivity, ..self }
    }

    /// q: a reinforced plane gains q·c·u on a and q·v on b. 10 by default.
    #[must_use]
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// The x at which a C-cell gives ½: 0.5 by default.
    #[must_use]
    pub fn saturation(self, saturation: f64) -> Self {
        Self { saturation, ..self }
    }

    /// Gives each plane a C-cell every `stride` places, which adds up a square of side `size`.
    #[must_use]
    pub fn pooling(self, size: usize, stride: usize) -> Self {
        Self { pooling: Some((size, stride)), ..self }
    }

    /// Each a starts uniform between 0 and this, 0.1 by default, and b at 0.
    #[must_use]
    pub fn initial_weight(self, initial_weight: f64) -> Self {
        Self { initial_weight, ..self }
    }

    /// Untrained cells for inputs of this shape.
    ///
    /// # Errors
    /// If a setting is outside its domain, or the C-cells' area is larger than the input.
    pub fn cells(&self, input: Shape, context: &Context) -> Result<StageCells> {
        let (seen, mut random) = (self.seen(input)?, context.random());
        context.allow_table((seen, self.planes), "a stage's weights", "use fewer planes")?;
        let responses = (input.n_values(), self.planes.saturating_mul(2));
        context.allow_table(responses, "a stage's cells", "use fewer planes or smaller images")?;
        let excitatory = Array2::from_shape_simple_fn((seen, self.planes), || {
            self.initial_weight * random.random::<f64>()
        });
        Ok(StageCells(Wiring {
            stage: self.clone(),
            input,
            excitatory,
            inhibitory: vec![0.0; self.planes],
        }))
    }

    /// How many values an S-cell sees, if the settings suit the input.
    fn seen(&self, input: Shape) -> Result<usize> {
        setting::at_least("planes", self.planes, 1)?;
        setting::positive("selectivity", self.selectivity)?;
        setting::positive("learning_rate", self.learning_rate)?;
        setting::positive("saturation", self.saturation)?;
        setting::non_negative("initial_weight", self.initial_weight)?;
        if self.size.is_multiple_of(2) {
            return Err(Error::setting("size", self.size, "an odd number"));
        }
        self.area(input)
            .output(self.field().output(input.checked()?, self.planes)?, self.planes)?;
        count("weights", &[self.size, self.size, input.channels])
    }

    fn field(&self) -> Window {
        Window { size: [self.size; 2], stride: [1, 1], padding: [self.size / 2; 2] }
    }

    fn area(&self, input: Shape) -> Window {
        let (size, stride) = self
            .pooling
            .map_or(([input.height, input.width], 1), |(size, stride)| ([size; 2], stride));
        Window { size, stride: [stride; 2], padding: [0, 0] }
    }
}

/// The S-cell that a plane learns from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Winner {
    /// Its plane.
    pub plane: usize,
    /// Its line and its place in the line.
    pub position: [usize; 2],
}

/// The cells of a [`Stage`], which learn one image at a time.
///
/// An image is an array of height × width × channels, and no value may be negative.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Wiring")]
pub struct StageCells(Wiring);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Wiring {
    stage: Stage,
    input: Shape,
    #[serde(with = "learnable_core::packed")]
    excitatory: Array2<f64>,
    inhibitory: Vec<f64>,
}

checked_on_loading!(StageCells, Wiring, |it| {
    it.excitatory.dim() == (it.stage.seen(it.input)?, it.stage.planes)
        && it.inhibitory.len() == it.stage.planes
        && it
            .excitatory
            .iter()
            .chain(&it.inhibitory)
            .all(|weight| (0.0..f64::INFINITY).contains(weight))
});

/// What the S-cells at each position see of one image.
struct Fields {
    patches: Array2<f64>,
    /// c.
    closeness: Array1<f64>,
    /// v, for each position.
    inhibition: Array1<f64>,
}

impl StageCells {
    /// The shape of the images that it takes.
    pub fn input(&self) -> Shape {
        self.0.input
    }

    /// The shape of the C-cells, with a channel for each plane.
    pub fn output(&self) -> Shape {
        let Wiring { stage, input, .. } = &self.0;
        stage
            .area(*input)
            .output(Shape { channels: stage.planes, ..*input }, stage.planes)
            .expect("checked when made")
    }

    /// The weights a: a column for each plane, laid out as the [`Shape`] of an S-cell's square.
    pub fn excitatory(&self) -> ArrayView2<'_, f64> {
        self.0.excitatory.view()
    }

    /// The weight b of each plane.
    pub fn inhibitory(&self) -> &[f64] {
        &self.0.inhibitory
    }

    /// The S-cells' outputs, with a channel for each plane.
    ///
    /// # Errors
    /// If the image has another shape, or a value that is negative or not finite. So do the others.
    pub fn s_cells(&self, image: ArrayView3<'_, f64>) -> Result<Array3<f64>> {
        self.excite(&self.fields(image)?)
    }

    /// The C-cells' outputs, which the next stage reads.
    pub fn c_cells(&self, image: ArrayView3<'_, f64>) -> Result<Array3<f64>> {
        let (cells, Window { size, stride, .. }) =
            (self.s_cells(image)?, self.0.stage.area(self.0.input));
        let Shape { height, width, channels } = self.output();
        let mut sums = Array3::from_shape_fn((height, width, channels), |(down, across, plane)| {
            let (top, left) = (down * stride[0], across * stride[1]);
            cells.slice(s![top..top + size[0], left..left + size[1], plane]).sum()
        });
        for mut planes in sums.lanes_mut(Axis(2)) {
            let mean = planes.sum() / channels as f64;
            planes.mapv_inplace(|sum| ((1.0 + sum) / (1.0 + mean) - 1.0).max(0.0));
        }
        Ok(sums.mapv(|x| x / (self.0.stage.saturation + x)))
    }

    /// Teaches `plane` the feature that the image has at `position`.
    ///
    /// # Errors
    /// Also if there is no such cell.
    pub fn reinforce(
        &mut self,
        image: ArrayView3<'_, f64>,
        plane: usize,
        position: [usize; 2],
    ) -> Result<()> {
        if plane >= self.0.stage.planes
            || position[0] >= self.0.input.height
            || position[1] >= self.0.input.width
        {
            return Err(Error::data(format!(
                "there is no S-cell at {position:?} of plane {plane}"
            )));
        }
        self.strengthen(&self.fields(image)?, Winner { plane, position });
        Ok(())
    }

    /// Lets the S-cells compete for the image, and reinforces the winners.
    ///
    /// In each column, which is a square of positions through all the planes, the strongest cell that
    /// fires is a candidate. A plane's strongest candidate wins.
    pub fn compete(&mut self, image: ArrayView3<'_, f64>) -> Result<Vec<Winner>> {
        let fields = self.fields(image)?;
        let (cells, reach) = (self.excite(&fields)?, self.0.stage.size / 2);
        let (height, width, planes) = cells.dim();
        let mut best = vec![(0.0, None); planes];
        for (down, across) in learnable_core::ndarray::indices((height, width)) {
            let (top, left) = (down.saturating_sub(reach), across.saturating_sub(reach));
            let column = cells.slice(s![
                top..height.min(down + reach + 1),
                left..width.min(across + reach + 1),
                ..
            ]);
            let strongest = column.indexed_iter().reduce(|a, b| if b.1 > a.1 { b } else { a });
            if let Some(((line, place, plane), &output)) = strongest
                && output > best[plane].0
            {
                best[plane] =
                    (output, Some(Winner { plane, position: [top + line, left + place] }));
            }
        }
        let winners: Vec<_> = best.into_iter().filter_map(|(_, winner)| winner).collect();
        winners.iter().for_each(|&winner| self.strengthen(&fields, winner));
        Ok(winners)
    }

    fn fields(&self, image: ArrayView3<'_, f64>) -> Result<Fields> {
        let Wiring { stage, input, excitatory, .. } = &self.0;
        if image.dim() != (input.height, input.width, input.channels) {
            return Err(Error::data(format!(
                "the stage takes images of {input}, but this one is {:?}",
                image.dim()
            )));
        }
        // Squares must stay finite.
        if let Some(value) = image.iter().find(|value| !(0.0..1e150).contains(*value)) {
            return Err(Error::data(format!(
                "a pixel is {value}, but a neocognitron needs values from 0 to 1e150"
            )));
        }
        let (pixels, mut patches) = (Vec::from_iter(image.iter().copied()), Vec::new());
        stage.field().lower((&pixels, *input), 0.0, &mut Vec::new(), &mut patches);
        let patches = matrix(&patches, (input.places(), excitatory.nrows())).to_owned();

        // A line of Pascal's triangle, halved at each step so that it sums to 1.
        let binomial = (1..stage.size).fold(vec![1.0], |line: Vec<f64>, _| {
            let padded = [&[0.0][..], &line, &[0.0]].concat();
            padded.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect()
        });
        let closeness = Array1::from_shape_fn(excitatory.nrows(), |at| {
            let place = at / input.channels;
            binomial[place / stage.size] * binomial[place % stage.size] / input.channels as f64
        });
        let inhibition = patches.pow2().dot(&closeness).sqrt();
        Ok(Fields { patches, closeness, inhibition })
    }

    fn excite(&self, fields: &Fields) -> Result<Array3<f64>> {
        let Wiring { stage, input, excitatory, inhibitory } = &self.0;
        let excitation = product(fields.patches.view(), excitatory.view())?;
        let strength = stage.selectivity / (1.0 + stage.selectivity);
        Ok(Array3::from_shape_fn(
            (input.height, input.width, stage.planes),
            |(down, across, plane)| {
                let place = down * input.width + across;
                let shunt = 1.0 + strength * inhibitory[plane] * fields.inhibition[place];
                ((1.0 + excitation[(place, plane)]) / shunt - 1.0).max(0.0)
            },
        ))
    }

    fn strengthen(&mut self, fields: &Fields, Winner { plane, position }: Winner) {
        let (place, rate) =
            (position[0] * self.0.input.width + position[1], self.0.stage.learning_rate);
        self.0
            .excitatory
            .column_mut(plane)
            .scaled_add(rate, &(&fields.closeness * &fields.patches.row(place)));
        self.0.inhibitory[plane] += rate * fields.inhibition[place];
    }
}
