//! Numbers, as people and spreadsheets spell them.

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1234.5` or `1,234.5`.
    Point,
    /// `1234,5` or `1.234,5`.
    Comma,
}

/// Marks that part thousands under either decimal mark.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// Enough to write out any double, on the stack.
const LONGEST: usize = 384;

impl Decimal {
    pub(crate) fn mark(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    /// The mark of a file that was written so, if it had one.
    pub(crate) fn of(writing: &learnable_core::Writing) -> Option<Self> {
        [Self::Point, Self::Comma].into_iter().find(|it| writing.decimal_mark == Some(it.mark()))
    }

    /// The finite number that `cell` spells, if it spells one.
    #[inline(always)]
    pub(crate) fn parse(self, cell: &str) -> Option<f64> {
        self.parse_short(cell.as_bytes()).or_else(|| self.parse_any(cell))
    }

    /// Most cells are a few digits and a mark. Up to 15 digits and their power of ten are exact as
    /// doubles, so their quotient is correctly rounded (Clinger, 1990).
    #[inline(always)]
    pub(crate) fn parse_short(self, cell: &[u8]) -> Option<f64> {
        static POWERS: [f64; 15] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        let mark = if self == Self::Point { b'.' } else { b',' };
        let is_negative = *cell.first()? == b'-';
        let unsigned = &cell[usize::from(is_negative)..];
        if unsigned.len() > POWERS.len() || !unsigned.last()?.is_ascii_digit() {
            return None;
        }
        let (digits, decimals) = match unsigned.split_last_chunk::<8>() {
            None | Some((&[], _)) => eight_digits(unsigned, mark)?,
            Some((head, tail)) => match (eight_digits(head, mark)?, eight_digits(tail, mark)?) {
                ((high, None), (low, None)) => (high * 100_000_000 + low, None),
                ((high, None), (low, decimals)) => (high * 10_000_000 + low, decimals),
                ((high, Some(decimals)), (low, None)) => {
                    (high * 100_000_000 + low, Some(decimals + 8))
                }
                _ => return None,
            },
        };
        // Setting the sign's bit spares a branch that could not be predicted.
        let size = digits as f64 / POWERS[decimals.unwrap_or(0)];
        Some(f64::from_bits(size.to_bits() | u64::from(is_negative) << 63))
    }

    fn parse_any(self, cell: &str) -> Option<f64> {
        let plain = self == Self::Point || !cell.contains('.');
        let number =
            plain.then(|| cell.parse().ok()).flatten().or_else(|| self.parse_formatted(cell));
        number.filter(|number| number.is_finite())
    }

    #[cold]
    fn parse_formatted(self, cell: &str) -> Option<f64> {
        let (mark, other_mark) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
        if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
            return None;
        }
        let sign = if cell.starts_with(['-', '−']) { "-" } else { "" };
        let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
        let groups = whole.split(|c| c == other_mark || GROUP_MARKS.contains(&c));
        let mut inner = groups.clone();
        if let (Some(first), Some(last)) = (inner.next(), inner.next_back()) {
            let is_thousands =
                |group: &str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
            // India writes ten million as 1,00,00,000.
            let are_lakhs = mark == '.' && first.len() < 3 && inner.clone().all(|it| it.len() == 2);
            let is_grouped = is_thousands(last) && (are_lakhs || inner.all(is_thousands));
            if first.len() > 3 || first.starts_with('0') || !is_grouped {
                return None;
            }
        }
        let point = if unsigned.contains(mark) { "." } else { "" };
        let (mut plain, mut length) = ([0; LONGEST], 0);
        for part in [sign].into_iter().chain(groups).chain([point, fraction]) {
            plain.get_mut(length..length + part.len())?.copy_from_slice(part.as_bytes());
            length += part.len();
        }
        str::from_utf8(&plain[..length]).ok()?.parse().ok()
    }
}

/// The number that one to eight `bytes` spell without their `mark`, and how many digits follow that.
/// All are worked on at once, as one word whose highest byte is the last.
#[inline(always)]
fn eight_digits(bytes: &[u8], mark: u8) -> Option<(i64, Option<usize>)> {
    const ONES: u64 = u64::MAX / 0xff;
    let (length, lacking) = (bytes.len(), 8 * (8 - bytes.len()));
    // The reads may overlap.
    let word = match bytes.first_chunk().zip(bytes.last_chunk()) {
        Some((&first, &last)) => {
            u64::from(u32::from_le_bytes(first)) << lacking
                | u64::from(u32::from_le_bytes(last)) << 32
        }
        None => [0, length / 2, length - 1]
            .into_iter()
            .fold(0, |word, at| word | u64::from(bytes[at]) << (lacking + 8 * at)),
    };
    let mut digits = word ^ (u64::from(b'0') * ONES) << lacking;
    // The top bit of each byte that is over 9.
    let others = (digits.wrapping_add(0x76 * ONES) | digits) & (0x80 * ONES);
    let mut decimals = None;
    if others != 0 {
        let shift = others.trailing_zeros() - 7;
        if others & (others - 1) != 0 || (word >> shift) as u8 != mark {
            return None;
        }
        let before = (1 << shift) - 1;
        digits = digits & !(before << 8 | 0xff) | (digits & before) << 8;
        decimals = Some(7 - shift as usize / 8);
    }
    // Neighbours are joined into pairs, fours and all eight.
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64, decimals))
}

/// Whether `cell` is a number under either mark.
pub(crate) fn is_number(cell: &str) -> bool {
    Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)).is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Decimal;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 20_000,
            rng_seed: RngSeed::Fixed(0),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_short_way_changes_no_bit(cell in "-?[0-9]{0,9}[.,]?[0-9]{0,9}[-.,e/:é]?[0-9]?") {
            for decimal in [Decimal::Point, Decimal::Comma] {
                let [found, expected] = [decimal.parse(&cell), decimal.parse_any(&cell)];
                prop_assert_eq!(found.map(f64::to_bits), expected.map(f64::to_bits));
            }
        }
    }
}
