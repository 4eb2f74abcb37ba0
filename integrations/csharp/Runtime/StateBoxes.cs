#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Clipwright.Runtime
{
    /// <summary>Reads one state's boxes on any frame.</summary>
    sealed class StateBoxes
    {
        readonly int frames, loopStart;
        readonly BoxRun[] hitRuns, hurtRuns;

        public StateBoxes(Json json)
        {
            frames = json["frames"].Whole ?? 1;
            loopStart = json["loopStart"].Whole ?? 0;
            BoxRun[] RunsOf(string role) =>
                json[role].Items.Select(box => new BoxRun(box, frames, json["stepsPerMetre"].Number ?? 1)).ToArray();
            hitRuns = RunsOf("hitboxes");
            hurtRuns = RunsOf("hurtboxes");
        }

        /// <summary>
        /// Past the end of a state that plays once, the hurtboxes stay as they were, and there are no hitboxes.
        /// </summary>
        public void At(bool hitboxes, int stateFrame, List<Box> found)
        {
            found.Clear();
            if (hitboxes && loopStart == 0 && stateFrame > frames) return;
            BoxRun[] runs = hitboxes ? hitRuns : hurtRuns;
            int frame = Baked(stateFrame), before = Baked(stateFrame - 1);
            foreach (BoxRun run in runs)
            {
                if (!run.Covers(frame)) continue;
                Box box = run.At(frame);
                if ((run.Covers(before) ? run : RunNamed(runs, run.Name, before)) is BoxRun earlier)
                {
                    Box last = earlier.At(before);
                    (box.LastFrom, box.LastTo) = (last.From, last.To);
                }
                found.Add(box);
            }
        }

        int Baked(int frame) =>
            frame <= frames ? frame
            : loopStart == 0 ? frames
            : loopStart + (frame - loopStart) % (frames - loopStart + 1);

        static BoxRun? RunNamed(BoxRun[] runs, string name, int frame)
        {
            foreach (BoxRun run in runs)
                if (run.Name == name && run.Covers(frame)) return run;
            return null;
        }
    }
}
