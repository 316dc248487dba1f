//! Chapter 7: support vector machines and kernels.

mod digits_degree;
mod mnist_paper;
mod mnist_scaling;
mod svr_kpca;
mod trial;
mod usps;

use crate::frame::Chapter;

pub(crate) const CHAPTER: Chapter = Chapter {
    number: 7,
    title: "Support vector machines and kernels",
    reruns: &[
        digits_degree::RERUN,
        usps::RERUN,
        mnist_scaling::RERUN,
        mnist_paper::RERUN,
        svr_kpca::RERUN,
    ],
};
