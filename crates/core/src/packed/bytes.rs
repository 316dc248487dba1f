//! Lists of numbers as byte strings, whose layout `docs/model-file.md` gives.
//!
//! No number takes less than a byte, so a damaged string cannot ask for much memory.

use std::cmp::Reverse;

use super::Number;

/// The first byte, for whole numbers in LEB128. For floats it is their width, 4 or 8.
const VARYING: u8 = 0;
/// The first byte, for whole numbers of eight bytes each.
const WORDS: u8 = 1;

/// The code of a float that is not among the common ones.
const RARE: u8 = u8::MAX;
/// The common floats are sought among so many.
const SAMPLED: usize = 4096;

macro_rules! whole_numbers {
    ($($whole:ty),+) => {$(
        impl Number for $whole {
            fn pack(numbers: &[Self]) -> Vec<u8> {
                pack_whole(numbers.iter().map(|&number| number as u64))
            }

            fn unpack(bytes: &[u8]) -> Option<Vec<Self>> {
                unpack_whole(bytes)
            }
        }
    )+};
}

whole_numbers!(u32, u64, usize);

impl Number for f32 {
    fn pack(numbers: &[Self]) -> Vec<u8> {
        pack_floats(numbers, f32::to_le_bytes)
    }

    fn unpack(bytes: &[u8]) -> Option<Vec<Self>> {
        unpack_floats(bytes, f32::from_le_bytes)
    }
}

impl Number for f64 {
    fn pack(numbers: &[Self]) -> Vec<u8> {
        if numbers.iter().all(|&wide| f64::from(wide as f32).to_bits() == wide.to_bits()) {
            pack_floats(numbers, |wide| (wide as f32).to_le_bytes())
        } else {
            pack_floats(numbers, f64::to_le_bytes)
        }
    }

    fn unpack(bytes: &[u8]) -> Option<Vec<Self>> {
        unpack_floats(bytes, |narrow| f32::from_le_bytes(narrow).into())
            .or_else(|| unpack_floats(bytes, f64::from_le_bytes))
    }
}

fn pack_whole(numbers: impl ExactSizeIterator<Item = u64> + Clone) -> Vec<u8> {
    let mut bytes = vec![VARYING];
    numbers.clone().for_each(|number| push_varying(&mut bytes, number));
    if bytes.len() > 1 + size_of::<u64>() * numbers.len() {
        bytes = [WORDS].into_iter().chain(numbers.flat_map(u64::to_le_bytes)).collect();
    }
    bytes
}

fn unpack_whole<N: TryFrom<u64>>(bytes: &[u8]) -> Option<Vec<N>> {
    match bytes.split_first()? {
        (&VARYING, mut rest) => {
            let mut numbers = Vec::with_capacity(rest.iter().filter(|&&it| it < 0x80).count());
            while !rest.is_empty() {
                numbers.push(take_varying(&mut rest)?.try_into().ok()?);
            }
            Some(numbers)
        }
        (&WORDS, rest) => {
            let (words, []) = rest.as_chunks() else { return None };
            words.iter().map(|&word| u64::from_le_bytes(word).try_into().ok()).collect()
        }
        _ => None,
    }
}

fn push_varying(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
fn take_varying(bytes: &mut &[u8]) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f).checked_shl(shift)?;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}

/// Pixels, counts and indicators have few distinct values. Those are written once, and then take
/// a code of one byte each time.
fn pack_floats<F: Copy + Into<f64>, const WIDTH: usize>(
    numbers: &[F],
    spell: impl Fn(F) -> [u8; WIDTH],
) -> Vec<u8> {
    let common = commonest(numbers);
    if !common.is_empty() {
        let keys = Vec::from_iter(common.iter().map(|&number| bits(number)));
        let code = |&number: &F| keys.binary_search(&bits(number)).map_or(RARE, |at| at as u8);
        let codes = Vec::from_iter(numbers.iter().map(code));
        let rare = numbers.iter().zip(&codes).filter(|&(_, &code)| code == RARE);

        let mut bytes = vec![WIDTH as u8, common.len() as u8];
        push_varying(&mut bytes, codes.len() as u64);
        bytes.extend(&codes);
        bytes.extend(common.iter().chain(rare.map(|it| it.0)).flat_map(|&number| spell(number)));
        if bytes.len() < WIDTH * numbers.len() {
            return bytes;
        }
    }
    [WIDTH as u8, 0].into_iter().chain(numbers.iter().flat_map(|&number| spell(number))).collect()
}

fn unpack_floats<F: Copy, const WIDTH: usize>(
    bytes: &[u8],
    read: impl Fn([u8; WIDTH]) -> F,
) -> Option<Vec<F>> {
    let (&n_common, mut rest) = bytes.strip_prefix(&[WIDTH as u8])?.split_first()?;
    let n_codes = if n_common == 0 { 0 } else { take_varying(&mut rest)?.try_into().ok()? };
    let (codes, rest) = rest.split_at_checked(n_codes)?;
    let (spelt, []) = rest.as_chunks::<WIDTH>() else { return None };
    if n_common == 0 {
        return Some(spelt.iter().map(|&number| read(number)).collect());
    }
    let (mut numbers, mut next_rare) = (Vec::with_capacity(n_codes), usize::from(n_common));
    for &code in codes {
        let place = if code == RARE { next_rare } else { code.into() };
        next_rare += usize::from(code == RARE);
        numbers.push(read(*spelt.get(place)?));
    }
    (next_rare == spelt.len()).then_some(numbers)
}

/// The values that a sample of `numbers` repeats most, in the order of their bits. There are none
/// if codes would hardly pay.
fn commonest<F: Copy + Into<f64>>(numbers: &[F]) -> Vec<F> {
    // Steps of the golden ratio fall on every column of a matrix, as even steps might not.
    let spread = |step: usize| (step as f64 * 0.618_033_988_749_895).fract() * numbers.len() as f64;
    let mut sample = match numbers.len() {
        ..=SAMPLED => numbers.to_vec(),
        _ => (0..SAMPLED).map(|step| numbers[spread(step) as usize]).collect(),
    };
    sample.sort_unstable_by_key(|&number| bits(number));
    let runs = sample.chunk_by(|&a, &b| bits(a) == bits(b));
    let mut runs = Vec::from_iter(runs.filter(|run| run.len() > 1));
    runs.sort_by_key(|run| Reverse(run.len()));
    runs.truncate(RARE.into());
    if runs.iter().map(|run| run.len()).sum::<usize>() < sample.len() / 8 {
        return Vec::new();
    }
    runs.sort_unstable_by_key(|run| bits(run[0]));
    runs.into_iter().map(|run| run[0]).collect()
}

fn bits(number: impl Into<f64>) -> u64 {
    number.into().to_bits()
}
