// Numbers as board files write them.

/** Spreadsheets and scripts write 16 as "16.0". "1.000" could be a thousand, so it is no number. */
export function wholeNumber(text: string): number | undefined {
  return /^[+-]?\d+(\.00?)?$/.test(text.trim()) ? Number(text) : undefined;
}
