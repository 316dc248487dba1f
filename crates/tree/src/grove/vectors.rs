//! Vectors of bytes, as wide as this processor has them. The width changes no result.

#![allow(unsafe_code)]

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

    /// The same, in loops that the compiler can vectorise for any processor.
    fn run_plainly(self);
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

    pub(super) fn are_plain(self) -> bool {
        self.0 == Kind::Plain
    }

    pub(super) fn run(self, job: impl Job) {
        match self.0 {
            Kind::Plain => job.run_plainly(),
            // SAFETY: only `all` makes this kind, and only if the processor has it.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { x86::with_avx2(job) },
            // SAFETY: the same.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { x86::with_avx512(job) },
        }
    }
}

/// A way to rank a number.
pub(super) trait Search {
    /// How many of the `sorted` are less than `number`. The last is not.
    fn count_below(sorted: &[f64; 16], number: f64) -> usize;
}

/// By halves.
pub(super) struct Plain;

impl Search for Plain {
    #[inline(always)]
    fn count_below(sorted: &[f64; 16], number: f64) -> usize {
        let halve =
            |count: usize, half| count + half * usize::from(sorted[count + half - 1] < number);
        [8, 4, 2, 1].into_iter().fold(0, halve)
    }
}

/// Signed bytes that are worked on together.
pub(super) trait Bytes: Copy + Search {
    /// How many: 32 or 64.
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

    /// The entries of `table` at some `places`, which are not negative. Those from `count` on give any.
    fn pick(places: [Self; 2], table: &[i8; PICKED], count: usize) -> [Self; 2];

    /// For each 16 bytes of both, their first halves in turn, and their second.
    fn interleave(self, other: Self) -> [Self; 2];

    /// Each byte of the option that its lowest three bits name.
    fn choose(self, options: [Self; 8]) -> Self;
}

/// The vectors here are private, and reach a [`Job`] only through the two functions that enable their
/// instructions. So their methods run only on a processor that has those.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::*;

    use super::{Bytes, Job, PICKED, Search};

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

    /// Keeps the compiler from comparing leaves first and bytes second, which would make each move wait
    /// for both comparisons of the one before.
    #[inline]
    #[target_feature(enable = "avx512bw")]
    fn opaque(mut mask: __mmask64) -> __mmask64 {
        // SAFETY: it has no instruction.
        unsafe {
            asm!("/* {0} */", inout(kreg) mask, options(pure, nomem, nostack, preserves_flags))
        };
        mask
    }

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

            fn pick(places: [Self; 2], table: &[i8; PICKED], count: usize) -> [Self; 2] {
                let (parts, [Self(mut a), Self(mut b)]) = (table.as_chunks::<16>().0, places);
                let part = _mm256_broadcastsi128_si256(_mm_loadu_si128(parts[0].as_ptr().cast()));
                let mut picked = [_mm256_shuffle_epi8(part, a), _mm256_shuffle_epi8(part, b)];
                for part in &parts[1..count.div_ceil(16).max(1)] {
                    let part = _mm256_broadcastsi128_si256(_mm_loadu_si128(part.as_ptr().cast()));
                    a = _mm256_sub_epi8(a, _mm256_set1_epi8(16));
                    b = _mm256_sub_epi8(b, _mm256_set1_epi8(16));
                    picked[0] = _mm256_blendv_epi8(_mm256_shuffle_epi8(part, a), picked[0], a);
                    picked[1] = _mm256_blendv_epi8(_mm256_shuffle_epi8(part, b), picked[1], b);
                }
                [Self(picked[0]), Self(picked[1])]
            }

            fn interleave(self, other: Self) -> [Self; 2] {
                let (a, b) = (self.0, other.0);
                [Self(_mm256_unpacklo_epi8(a, b)), Self(_mm256_unpackhi_epi8(a, b))]
            }

            fn choose(self, options: [Self; 8]) -> Self {
                let [a, b, c, d, e, f, g, h] = options;
                let bit = _mm256_slli_epi16::<7>(self.0);
                let (a, b) = (_mm256_blendv_epi8(a.0, b.0, bit), _mm256_blendv_epi8(c.0, d.0, bit));
                let (c, d) = (_mm256_blendv_epi8(e.0, f.0, bit), _mm256_blendv_epi8(g.0, h.0, bit));
                let bit = _mm256_slli_epi16::<6>(self.0);
                let (a, b) = (_mm256_blendv_epi8(a, b, bit), _mm256_blendv_epi8(c, d, bit));
                Self(_mm256_blendv_epi8(a, b, _mm256_slli_epi16::<5>(self.0)))
            }
        }
    }

    impl Search for Avx2 {
        intrinsics! {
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
                let fails = opaque(_mm512_cmple_epi8_mask(byte.0, bar.0));
                let moves = _mm512_mask_cmpeq_epi8_mask(fails, self.0, from.0);
                Self(_mm512_mask_mov_epi8(self.0, moves, to.0))
            }

            fn pick(places: [Self; 2], table: &[i8; PICKED], _: usize) -> [Self; 2] {
                let (Self(low), Self(high)) = (Self::load(table), Self::load(&table[64..]));
                let a = _mm512_permutex2var_epi8(low, places[0].0, high);
                [Self(a), Self(_mm512_permutex2var_epi8(low, places[1].0, high))]
            }

            fn interleave(self, other: Self) -> [Self; 2] {
                let (a, b) = (self.0, other.0);
                [Self(_mm512_unpacklo_epi8(a, b)), Self(_mm512_unpackhi_epi8(a, b))]
            }

            fn choose(self, options: [Self; 8]) -> Self {
                use _mm512_mask_mov_epi8 as blend;
                let [a, b, c, d, e, f, g, h] = options;
                let bit = _mm512_test_epi8_mask(self.0, _mm512_set1_epi8(1));
                let (a, b) = (blend(a.0, bit, b.0), blend(c.0, bit, d.0));
                let (c, d) = (blend(e.0, bit, f.0), blend(g.0, bit, h.0));
                let bit = _mm512_test_epi8_mask(self.0, _mm512_set1_epi8(2));
                let (a, b) = (blend(a, bit, b), blend(c, bit, d));
                Self(blend(a, _mm512_test_epi8_mask(self.0, _mm512_set1_epi8(4)), b))
            }
        }
    }

    impl Search for Avx512 {
        intrinsics! {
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
