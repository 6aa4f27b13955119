/** Only none is 0%, and only all is 100%. */
export function percent(part: number, whole: number): string {
  if (whole === 0) return "–";
  if (part === 0) return "0%";
  if (part >= whole) return "100%";
  const share = (100 * part) / whole;
  if (share < 1) return "<1%";
  return share > 99 ? ">99%" : `${Math.round(share)}%`;
}

/** For rows of one line. What is selected is shown whole beside them. */
export function abridged(text: string): string {
  return text.replace(/0x[0-9a-f]{40,}/gi, (whole) => {
    // A word's padding would hide whether it is zero.
    const hex = [42, 66].includes(whole.length) ? whole.replace(/^0x0{4,}(?=.)/, "0x") : whole;
    return hex.length <= 14 ? hex : `${hex.slice(0, 6)}…${hex.slice(-4)}`;
  });
}

export function withoutZeros(hex: string): string {
  return hex.replace(/^0x0+(?=.)/, "0x");
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
