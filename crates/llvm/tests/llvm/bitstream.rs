//! Writes bitcode bit by bit, so that a test can say what LLVM never would.

const MODULE: u64 = 8;
const STRINGS: u64 = 23;
/// Of the number that starts each entry of a block.
const WIDTH: u32 = 5;

/// How an abbreviation writes a field.
#[derive(Clone, Copy)]
pub enum Field {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    /// All that are left, in chunks of six bits.
    Array,
}

#[derive(Default)]
pub struct Writer(Vec<bool>);

impl Writer {
    /// A whole file, with this in its module. Its table of names is empty.
    pub fn file(module: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut file = Self::default();
        file.fixed(32, u32::from_le_bytes(*b"BC\xc0\xde").into());
        file.block_within(2, MODULE, module);
        file.block_within(2, STRINGS, |_| {});
        file.0.chunks(8).map(|bits| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit))).collect()
    }

    fn fixed(&mut self, width: u32, value: u64) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 != 0));
    }

    fn variable(&mut self, width: u32, value: u64) {
        let rest = value >> (width - 1);
        self.fixed(width - 1, value);
        self.0.push(rest != 0);
        if rest != 0 {
            self.variable(width, rest);
        }
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(32), false);
    }

    fn block_within(&mut self, outer_width: u32, id: u64, content: impl FnOnce(&mut Self)) {
        let mut inner = Self::default();
        content(&mut inner);
        inner.fixed(WIDTH, 0);
        inner.align();
        self.fixed(outer_width, 1);
        self.variable(8, id);
        self.variable(4, WIDTH.into());
        self.align();
        self.fixed(32, inner.0.len() as u64 / 32);
        self.0.extend(inner.0);
    }

    pub fn block(&mut self, id: u64, content: impl FnOnce(&mut Self)) {
        self.block_within(WIDTH, id, content);
    }

    pub fn define(&mut self, abbreviation: &[Field]) {
        self.fixed(WIDTH, 2);
        self.variable(5, abbreviation.len() as u64 + u64::from(matches!(abbreviation, [.., Field::Array])));
        abbreviation.iter().for_each(|&field| self.define_field(field));
    }

    fn define_field(&mut self, field: Field) {
        let (head_width, head, width, value) = match field {
            Field::Literal(value) => (1, 1, 8, value),
            Field::Fixed(width) => (4, 1 << 1, 5, width.into()),
            Field::Variable(width) => (4, 2 << 1, 5, width.into()),
            Field::Array => {
                self.fixed(4, 3 << 1);
                return self.define_field(Field::Variable(6));
            }
        };
        self.fixed(head_width, head);
        self.variable(width, value);
    }

    /// A code and its fields, by the abbreviation that was defined as number `index`, from 0.
    pub fn abbreviated(&mut self, index: usize, abbreviation: &[Field], record: &[u64]) {
        self.fixed(WIDTH, 4 + index as u64);
        for (at, &field) in abbreviation.iter().enumerate() {
            match field {
                Field::Literal(_) => {}
                Field::Fixed(width) => self.fixed(width, record[at]),
                Field::Variable(width) => self.variable(width, record[at]),
                Field::Array => self.array(&record[at..]),
            }
        }
    }

    fn array(&mut self, numbers: &[u64]) {
        [numbers.len() as u64].iter().chain(numbers).for_each(|&number| self.variable(6, number));
    }

    /// Without an abbreviation.
    pub fn record(&mut self, code: u64, fields: &[u64]) {
        self.fixed(WIDTH, 3);
        self.variable(6, code);
        self.array(fields);
    }
}
