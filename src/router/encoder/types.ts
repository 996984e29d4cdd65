/** Turns texts into vectors of length 1, so that texts that mean the same lie close. */
export interface Encoder {
  /** Vectors are kept under this, so it changes whenever they would. */
  id: string;
  /** How many texts one call should take. */
  batch: number;
  /** Whether the router's thresholds are known to hold for its similarities. If not, it ranks and decides nothing. */
  calibrated: boolean;
  embed(texts: string[]): Promise<Float32Array[]>;
  close(): Promise<void>;
}

export interface Progress {
  task: string;
  done: number;
  total: number;
}
