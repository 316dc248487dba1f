//! Engines that compute each formula just as it is defined.

use learnable_core::program::{
    Affine, Engine, Formula, Kernel, KernelSums, NotFinite, Room, Term, TreeNode, TreeTest, Trees,
    Unary,
};

#[derive(Debug)]
pub(crate) enum Plain {
    Tanh(usize),
    Affine(Affine),
    Trees(Trees),
    KernelSums(KernelSums),
    Coupling(usize),
}

impl Engine for Plain {
    fn n_outputs(&self) -> usize {
        match self {
            Self::Tanh(width) | Self::Coupling(width) => *width,
            Self::Affine(map) => map.intercepts.len(),
            Self::Trees(model) => model.start.len(),
            Self::KernelSums(model) => model.intercepts.len(),
        }
    }

    fn run(&self, inputs: &[f64], outputs: &mut [f64], _: &mut Room) -> Result<(), NotFinite> {
        let width = inputs.len() / (outputs.len() / self.n_outputs());
        for (place, output) in outputs.chunks_mut(self.n_outputs()).enumerate() {
            let row = &inputs[place * width..][..width];
            output.copy_from_slice(&match self {
                Self::Tanh(_) => row.iter().map(|cell| cell.tanh()).collect(),
                Self::Affine(map) => affine(map, row),
                Self::Trees(model) => trees(model, row),
                Self::KernelSums(model) => kernel_sums(model, row),
                Self::Coupling(n_classes) => coupling(*n_classes, row),
            });
        }
        Ok(())
    }

    fn formula(&self) -> Formula<'_> {
        match self {
            Self::Tanh(_) => Formula::Map(Unary::Tanh),
            Self::Affine(map) => Formula::Affine(map),
            Self::Trees(model) => Formula::Trees(model.clone()),
            Self::KernelSums(model) => Formula::KernelSums(model.clone()),
            Self::Coupling(n_classes) => Formula::Coupling(*n_classes),
        }
    }
}

fn dot(u: &[f64], v: &[f64]) -> f64 {
    u.iter().zip(v).map(|(a, b)| a * b).sum()
}

fn affine(map: &Affine, row: &[f64]) -> Vec<f64> {
    let mut sums = map.intercepts.clone();
    for (term, &cell) in map.terms.iter().zip(row) {
        let (weights, factor) = match term {
            Term::Number(weights) => (Some(*weights), cell),
            Term::Code(codes) => (*codes.get(cell), 1.0),
        };
        let weights = weights.into_iter().flat_map(|it| map.weights.row(it));
        sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += factor * weight);
    }
    sums
}

fn trees(model: &Trees, row: &[f64]) -> Vec<f64> {
    let passes = |test: &TreeTest| match test {
        TreeTest::AtMost { cell, gap_passes, .. } | TreeTest::Among { cell, gap_passes, .. }
            if row[*cell].is_nan() =>
        {
            *gap_passes
        }
        TreeTest::AtMost { cell, threshold, .. } => row[*cell] <= *threshold,
        TreeTest::Among { cell, codes, .. } => codes.contains(&(row[*cell] as u32)),
        TreeTest::Below { weights, threshold } => dot(weights, row) <= *threshold,
    };
    let mut sums = model.start.clone();
    for nodes in &model.trees {
        let mut place = 0;
        loop {
            match &nodes[place] {
                TreeNode::Fork(test, left) => place = left + usize::from(!passes(test)),
                TreeNode::Leaf(terms) => break terms.iter().for_each(|&(at, it)| sums[at] += it),
            }
        }
    }
    sums
}

fn kernel_sums(model: &KernelSums, row: &[f64]) -> Vec<f64> {
    let kernel = |u: &[f64], v: &[f64]| match model.kernel {
        Kernel::Linear => dot(u, v),
        Kernel::Polynomial { degree, gamma, coef0 } => {
            (gamma * dot(u, v) + coef0).powi(degree as i32)
        }
        Kernel::Gaussian { gamma } => {
            (-gamma * u.iter().zip(v).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()).exp()
        }
        Kernel::Sigmoid { gamma, coef0 } => (gamma * dot(u, v) + coef0).tanh(),
    };
    let value = |vector: usize| {
        let vector = &model.vectors.row(vector).to_vec();
        match (model.is_normalized, kernel(row, row), kernel(vector, vector)) {
            (false, ..) => kernel(row, vector),
            (true, a, b) if a > 0.0 && b > 0.0 => kernel(row, vector) / (a * b).sqrt(),
            (true, ..) => 0.0,
        }
    };
    let sum = |terms: &[(usize, f64)]| terms.iter().map(|&(at, it)| it * value(at)).sum::<f64>();
    model.sums.iter().zip(&model.intercepts).map(|(terms, start)| start + sum(terms)).collect()
}

/// By projected gradient descent on the loss, which shares nothing with solving a system.
fn coupling(n_classes: usize, pairs: &[f64]) -> Vec<f64> {
    let size = n_classes as f64;
    let mut p = vec![1.0 / size; n_classes];
    for _ in 0..3000 {
        let mut slopes = vec![0.0; n_classes];
        let in_order = (0..n_classes).flat_map(|a| (a + 1..n_classes).map(move |b| (a, b)));
        for ((a, b), r) in in_order.zip(pairs) {
            let residual = r * p[a] - (1.0 - r) * p[b];
            slopes[a] += residual * r;
            slopes[b] -= residual * (1.0 - r);
        }
        let mean = slopes.iter().sum::<f64>() / size;
        p.iter_mut().zip(slopes).for_each(|(p, slope)| *p -= (slope - mean) / size);
    }
    p
}
