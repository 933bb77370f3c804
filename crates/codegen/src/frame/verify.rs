//! Checks a frame that has been laid out.

use super::{Frame, Owner};

impl Frame {
    /// Fails unless each object and slot is aligned, apart from the others, and below the saved registers.
    pub fn verify(&self) -> Result<(), String> {
        let mut end = 0;
        for tenant in &self.tenants {
            let (name, start) = match tenant.owner {
                Owner::Object(object) => (format!("%stack.{}", object.0), self.objects[object] as u64),
                Owner::Slot(slot) => (format!("%spill.{}", slot.0), self.slots[slot] as u64),
            };
            if start < end || !start.is_multiple_of(tenant.align) {
                return Err(format!("{name} overlaps its neighbour, or is not aligned"));
            }
            end = start + tenant.size;
        }
        if end > 0 && end as i64 > self.size - self.below_saves {
            return Err("the body reaches into the saved registers".into());
        }
        Ok(())
    }
}
