//! Vectors of bytes, as wide as this processor has them. The width changes no result.

#![allow(unsafe_code)]

use std::array::from_fn;

/// The entries that [`Bytes::pick`] chooses from.
pub(super) const PICKED: usize = 128;

/// A set of instructions that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vectors(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Plain,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// Work for vectors of any width. Only what is inlined into it gains from them.
pub(super) trait Job {
    fn run<B: Bytes>(self);
}

impl Vectors {
    /// All that there are, the fastest last.
    pub fn all() -> impl Iterator<Item = Self> {
        let kinds = [
            Some(Kind::Plain),
            #[cfg(target_arch = "x86_64")]
            x86::has_avx2().then_some(Kind::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::has_avx512().then_some(Kind::Avx512),
        ];
        kinds.into_iter().flatten().map(Self)
    }

    /// The fastest.
    pub fn best() -> Self {
        Self::all().last().unwrap_or(Self(Kind::Plain))
    }

    pub(super) fn run(self, job: impl Job) {
        match self.0 {
            Kind::Plain => job.run::<[i8; 16]>(),
            // SAFETY: only `all` makes this kind, and only if the processor has it.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { x86::with_avx2(job) },
            // SAFETY: the same.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { x86::with_avx512(job) },
        }
    }
}

/// Signed bytes that are worked on together.
pub(super) trait Bytes: Copy {
    /// How many: 16, 32 or 64.
    const N: usize;

    /// The first of `bytes`.
    fn load(bytes: &[i8]) -> Self;
    fn store(self, to: &mut [i8]);
    fn splat(byte: i8) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;

    /// `new` where `a` equals `b`, and itself elsewhere.
    fn replaced(self, a: Self, b: Self, new: Self) -> Self;

    /// `to` where it equals `from` and `byte` is at most `bar`, and itself elsewhere.
    fn moved(self, from: Self, to: Self, byte: Self, bar: Self) -> Self;

    /// The entries of `table` at its bytes, which are not negative. Those from `count` on give any.
    fn pick(self, table: &[i8; PICKED], count: usize) -> Self;

    /// For each 16 bytes of both, their first halves in turn, and their second.
    fn interleave(self, other: Self) -> [Self; 2];

    /// How many of the `sorted` are less than `number`. The last is not.
    fn count_below(sorted: &[f64; 16], number: f64) -> usize;
}

impl Bytes for [i8; 16] {
    const N: usize = 16;

    #[inline(always)]
    fn load(bytes: &[i8]) -> Self {
        bytes[..16].try_into().expect("there are 16")
    }

    #[inline(always)]
    fn store(self, to: &mut [i8]) {
        to[..16].copy_from_slice(&self);
    }

    #[inline(always)]
    fn splat(byte: i8) -> Self {
        [byte; 16]
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        from_fn(|at| self[at] & other[at])
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        from_fn(|at| self[at] | other[at])
    }

    #[inline(always)]
    fn replaced(self, a: Self, b: Self, new: Self) -> Self {
        from_fn(|at| self[at] ^ (self[at] ^ new[at]) & -i8::from(a[at] == b[at]))
    }

    #[inline(always)]
    fn moved(self, from: Self, to: Self, byte: Self, bar: Self) -> Self {
        let moves = |at: usize| -i8::from(self[at] == from[at]) & !-i8::from(byte[at] > bar[at]);
        from_fn(|at| self[at] ^ (from[at] ^ to[at]) & moves(at))
    }

    #[inline(always)]
    fn pick(self, table: &[i8; PICKED], _: usize) -> Self {
        from_fn(|at| table[self[at] as usize % PICKED])
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        let from = |first: usize| from_fn(|at| [self, other][at % 2][first + at / 2]);
        [from(0), from(8)]
    }

    #[inline(always)]
    fn count_below(sorted: &[f64; 16], number: f64) -> usize {
        let halve =
            |count: usize, half| count + half * usize::from(sorted[count + half - 1] < number);
        [8, 4, 2, 1].into_iter().fold(0, halve)
    }
}

/// The vectors here are private, and reach a [`Job`] only through the two functions that enable their
/// instructions. So their methods run only on a processor that has those.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Bytes, Job, PICKED};

    pub(super) fn has_avx2() -> bool {
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")
    }

    pub(super) fn has_avx512() -> bool {
        has_avx2() && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi")
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub(super) fn with_avx2(job: impl Job) {
        job.run::<Avx2>();
    }

    #[target_feature(enable = "avx512bw,avx512vbmi,popcnt")]
    pub(super) fn with_avx512(job: impl Job) {
        job.run::<Avx512>();
    }

    #[derive(Clone, Copy)]
    struct Avx2(__m256i);

    #[derive(Clone, Copy)]
    struct Avx512(__m512i);

    macro_rules! intrinsics {
        ($(fn $name:ident($($arguments:tt)*) $(-> $result:ty)? $body:block)+) => {$(
            #[inline(always)]
            fn $name($($arguments)*) $(-> $result)? {
                // SAFETY: the processor has the instructions, and each load and store goes through a
                // slice of its own length.
                unsafe { $body }
            }
        )+};
    }

    impl Bytes for Avx2 {
        const N: usize = 32;

        intrinsics! {
            fn load(bytes: &[i8]) -> Self {
                Self(_mm256_loadu_si256(bytes[..32].as_ptr().cast()))
            }

            fn store(self, to: &mut [i8]) {
                _mm256_storeu_si256(to[..32].as_mut_ptr().cast(), self.0);
            }

            fn splat(byte: i8) -> Self {
                Self(_mm256_set1_epi8(byte))
            }

            fn and(self, other: Self) -> Self {
                Self(_mm256_and_si256(self.0, other.0))
            }

            fn or(self, other: Self) -> Self {
                Self(_mm256_or_si256(self.0, other.0))
            }

            fn replaced(self, a: Self, b: Self, new: Self) -> Self {
                Self(_mm256_blendv_epi8(self.0, new.0, _mm256_cmpeq_epi8(a.0, b.0)))
            }

            fn moved(self, from: Self, to: Self, byte: Self, bar: Self) -> Self {
                let stays = _mm256_cmpgt_epi8(byte.0, bar.0);
                let moves = _mm256_andnot_si256(stays, _mm256_cmpeq_epi8(self.0, from.0));
                Self(_mm256_blendv_epi8(self.0, to.0, moves))
            }

            fn pick(self, table: &[i8; PICKED], count: usize) -> Self {
                let (mut picked, mut rest) = (_mm256_setzero_si256(), self.0);
                for part in &table.as_chunks::<16>().0[..count.div_ceil(16)] {
                    let part = _mm256_broadcastsi128_si256(_mm_loadu_si128(part.as_ptr().cast()));
                    picked = _mm256_blendv_epi8(_mm256_shuffle_epi8(part, rest), picked, rest);
                    rest = _mm256_sub_epi8(rest, _mm256_set1_epi8(16));
                }
                Self(picked)
            }

            fn interleave(self, other: Self) -> [Self; 2] {
                let (a, b) = (self.0, other.0);
                [Self(_mm256_unpacklo_epi8(a, b)), Self(_mm256_unpackhi_epi8(a, b))]
            }

            fn count_below(sorted: &[f64; 16], number: f64) -> usize {
                let (number, mut below) = (_mm256_set1_pd(number), [_mm256_setzero_si256(); 4]);
                for (below, four) in below.iter_mut().zip(sorted.as_chunks::<4>().0) {
                    let four = _mm256_loadu_pd(four.as_ptr());
                    *below = _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_LT_OQ>(four, number));
                }
                let [a, b, c, d] = below;
                let pairs = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
                _mm256_movemask_epi8(pairs).count_ones() as usize / 2
            }
        }
    }

    impl Bytes for Avx512 {
        const N: usize = 64;

        intrinsics! {
            fn load(bytes: &[i8]) -> Self {
                Self(_mm512_loadu_si512(bytes[..64].as_ptr().cast()))
            }

            fn store(self, to: &mut [i8]) {
                _mm512_storeu_si512(to[..64].as_mut_ptr().cast(), self.0);
            }

            fn splat(byte: i8) -> Self {
                Self(_mm512_set1_epi8(byte))
            }

            fn and(self, other: Self) -> Self {
                Self(_mm512_and_si512(self.0, other.0))
            }

            fn or(self, other: Self) -> Self {
                Self(_mm512_or_si512(self.0, other.0))
            }

            fn replaced(self, a: Self, b: Self, new: Self) -> Self {
                Self(_mm512_mask_mov_epi8(self.0, _mm512_cmpeq_epi8_mask(a.0, b.0), new.0))
            }

            fn moved(self, from: Self, to: Self, byte: Self, bar: Self) -> Self {
                let fails = _mm512_cmple_epi8_mask(byte.0, bar.0);
                let moves = _mm512_mask_cmpeq_epi8_mask(fails, self.0, from.0);
                Self(_mm512_mask_mov_epi8(self.0, moves, to.0))
            }

            fn pick(self, table: &[i8; PICKED], _: usize) -> Self {
                let (first, second) = (Self::load(table), Self::load(&table[64..]));
                Self(_mm512_permutex2var_epi8(first.0, self.0, second.0))
            }

            fn interleave(self, other: Self) -> [Self; 2] {
                let (a, b) = (self.0, other.0);
                [Self(_mm512_unpacklo_epi8(a, b)), Self(_mm512_unpackhi_epi8(a, b))]
            }

            fn count_below(sorted: &[f64; 16], number: f64) -> usize {
                let (number, mut count) = (_mm512_set1_pd(number), 0);
                for eight in sorted.as_chunks::<8>().0 {
                    let eight = _mm512_loadu_pd(eight.as_ptr());
                    count += _mm512_cmp_pd_mask::<_CMP_LT_OQ>(eight, number).count_ones();
                }
                count as usize
            }
        }
    }
}
