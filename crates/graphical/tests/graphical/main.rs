//! Each model against mathematics and independent figures.

mod naive_bayes;
