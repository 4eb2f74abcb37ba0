#nullable enable
using System;
using System.Collections.Generic;

namespace Clipwright.Runtime
{
    /// <summary>
    /// How one state plays one clip. It repeats the arithmetic of src/format/timing.ts in the same order, so that both
    /// give the same bits. A time counts frames from 0, and `given` is the length that the game gave the state, or 0.
    /// </summary>
    sealed class Timing
    {
        /// <summary>In frames. It absorbs the rounding of results that should be whole.</summary>
        public const double Slack = 1e-6;

        public readonly Clip Clip;
        /// <summary>The clip time to which a loop goes back, or -1 if the clip plays once.</summary>
        public readonly int LoopStart;

        readonly State state;

        public Timing(State state, Clip clip)
        {
            this.state = state;
            Clip = clip;
            LoopStart = state.Mode == PlayMode.Loop ? (clip.LoopStart ?? 1) - 1 : -1;
        }

        /// <summary>The current frame shows whether the game has gone on into the conditional windows.</summary>
        public int LastFrame(int given, int frame)
        {
            IReadOnlyList<Window> windows = state.Windows;
            Window? last = windows.Count > 0 ? windows[windows.Count - 1] : null;
            if (state.Mode == PlayMode.Loop || state.Mode == PlayMode.None) return int.MaxValue;
            if (state.Mode == PlayMode.Stretch) return Math.Max(1, (int)Math.Ceiling(StretchedLength(given) - Slack));
            if (state.FirstConditional >= 0)
            {
                int first = windows[state.FirstConditional].First;
                return frame < first ? first - 1 : last!.Last;
            }
            // A plain clip plays on after the frames that it was given, as a landing clip does after its lag.
            if (state.Mode == PlayMode.Free && given > 0) return state.IsPlain ? Math.Max(given, Clip.Frames) : given;
            if (state.Mode != PlayMode.Free && state.Mode != PlayMode.Tail && state.Frames is int frames) return frames;
            // The part of the clip that follows the windows plays at its own speed.
            int shift = last == null ? 0 : last.Last - last.ClipLast;
            int least = Math.Max(state.Frames ?? 0, (state.Actionable ?? 1) - 1);
            return Math.Max(Math.Max(1, Clip.Frames + shift), least);
        }

        /// <summary>
        /// Whether a lap of the clip ends with this frame, so that a fidget that starts next joins the loop.
        /// </summary>
        public bool EndsLap(int frame)
        {
            int start = (Clip.LoopStart ?? 1) - 1;
            return (frame - start) % (Clip.Frames - start) == 0;
        }

        /// <summary>The frame that shows most nearly the same pose if the game gives the state no length.</summary>
        public int UsualFrame(int frame, int given)
        {
            if (state.Mode != PlayMode.Stretch || given == 0) return frame;
            double nearest = Math.Floor(ToClipTime(frame - 1, given) / ToClipTime(1, 0) + 0.5);
            return double.IsNaN(nearest) ? 0 : (int)Math.Min(LastFrame(0, frame), 1 + nearest);
        }

        /// <summary>The result counts on past the end of the clip.</summary>
        public double ToClipTime(double time, int given)
        {
            if (state.Mode == PlayMode.Stretch) return time * Clip.Frames / StretchedLength(given);
            for (int index = state.Windows.Count - 1; index >= 0; index--)
            {
                Window window = state.Windows[index];
                if (time < window.First - 1) continue;
                double within = Math.Min(time, window.Last) - (window.First - 1);
                double played = within * (window.ClipLast - window.ClipFirst + 1) / (window.Last - window.First + 1);
                return window.ClipFirst - 1 + played + Math.Max(0, time - window.Last);
            }
            return time;
        }

        /// <summary>A loop goes round, and any other clip holds its last pose.</summary>
        public double Wrap(double clipTime) => LoopStart < 0 ? Math.Min(clipTime, Clip.Frames - 1) : GoRound(clipTime);

        /// <summary>
        /// The first whole clip time whose events fall on this state frame. They run up to the next frame's.
        /// </summary>
        public int FirstEventTime(int frame, int given) => (int)Math.Ceiling(ToClipTime(frame - 1, given) - Slack);

        public double GoRound(double clipTime) =>
            LoopStart < 0 || clipTime < Clip.Frames ? clipTime
            : LoopStart + (clipTime - LoopStart) % (Clip.Frames - LoopStart);

        double StretchedLength(int given) =>
            given > 0 ? given * state.StretchTimes / state.ClipShare : state.Frames ?? Clip.Frames;
    }
}
