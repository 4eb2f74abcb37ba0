/** How far a long piece of work has got, such as the playing of one clip. */
export interface StepProgress {
  /** What is being done, as in "playing a clip: Walk". */
  name: string;
  done: number;
  total: number;
}

export type Report = (done: number, total: number) => void;

/** Runs work that may be long. It is shown under `name` from its first report until it ends. */
export type LongStep = <Result>(name: string, work: (report: Report) => Promise<Result>) => Promise<Result>;

interface State {
  done: number;
  total: number;
  step?: StepProgress;
}

/** Joins a count of finished clips and the reports of long steps into one state. */
export function trackProgress(show: (state: State) => void): { progress: Report; longStep: LongStep } {
  let clips = { done: 0, total: 0 };
  // Only the oldest step is shown, so that steps that run together do not take turns on the screen.
  const running = new Set<StepProgress>();
  const update = (): void => {
    const [oldest] = running;
    show(oldest ? { ...clips, step: { ...oldest } } : clips);
  };
  return {
    progress(done, total) {
      clips = { done, total };
      update();
    },
    async longStep(name, work) {
      const step = { name, done: 0, total: 0 };
      try {
        return await work((done, total) => {
          running.add(Object.assign(step, { done, total }));
          update();
        });
      } finally {
        if (running.delete(step)) update();
      }
    },
  };
}
