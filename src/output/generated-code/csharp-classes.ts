/** The part of the C# file that is the same for every project, in C# 4. `StateData` follows src/format/timing.ts. */
export const CSHARP_CLASSES = `    using global::System;
    using global::System.Collections.Generic;
    using global::System.Collections.ObjectModel;

    public enum PlayKind { Loop, Exact, Tail, Free, Stretch, Pose, None }

    /// <summary>A clip's event, in clip frames, or a state's cue, in state frames.</summary>
    public sealed class EventData
    {
        public readonly string Name;
        public readonly int Frame;
        /// <summary>Null if it has none.</summary>
        public readonly string Argument;

        internal EventData(string name, int frame, string argument)
        {
            Name = name;
            Frame = frame;
            Argument = argument;
        }
    }

    public sealed class WindowData
    {
        public readonly string Name;
        /// <summary>In state frames, inclusive.</summary>
        public readonly int First, Last;
        public readonly ReadOnlyCollection<string> Flags;
        internal readonly int ClipFirst, ClipLast;

        internal WindowData(string name, int first, int last, int? clipFirst = null, int? clipLast = null, string[] flags = null)
        {
            Name = name;
            First = first;
            Last = last;
            ClipFirst = clipFirst ?? first;
            ClipLast = clipLast ?? last;
            Flags = Array.AsReadOnly(flags ?? new string[0]);
        }
    }

    public sealed class ClipData
    {
        public readonly string Name;
        public readonly int Frames;
        /// <summary>On loops: the frame that follows the last.</summary>
        public readonly int? LoopStart;
        public readonly ReadOnlyCollection<EventData> Events;

        internal ClipData(string name, int frames, int? loopStart = null, EventData[] events = null)
        {
            Name = name;
            Frames = frames;
            LoopStart = loopStart;
            Events = Array.AsReadOnly(events ?? new EventData[0]);
        }
    }

    /// <summary>Frames count from 1. A length is what the game gives the state, such as a hitstun, or 0.</summary>
    public sealed class StateData
    {
        // Keeps rounding from moving an event to the next frame.
        const double Slack = 1e-6;

        public readonly string Name;
        public readonly PlayKind Play;
        public readonly int? Frames, Actionable, LandingLag;
        public readonly ReadOnlyCollection<string> Flags;
        public readonly ReadOnlyCollection<WindowData> Windows;
        public readonly ReadOnlyCollection<EventData> Cues;
        readonly string groundName, airName;
        readonly double times, clipShare;
        ClipData ground, air;

        internal StateData(
            string name, PlayKind play, string clip, string air = null,
            int? frames = null, int? actionable = null, int? landingLag = null, double times = 1, double clipShare = 1,
            string[] flags = null, WindowData[] windows = null, EventData[] cues = null)
        {
            Name = name;
            Play = play;
            Frames = frames;
            Actionable = actionable;
            LandingLag = landingLag;
            Flags = Array.AsReadOnly(flags ?? new string[0]);
            Windows = Array.AsReadOnly(windows ?? new WindowData[0]);
            Cues = Array.AsReadOnly(cues ?? new EventData[0]);
            groundName = clip;
            airName = air ?? clip;
            this.times = times;
            this.clipShare = clipShare;
        }

        /// <summary>Null for a state that shows nothing, or is missing.</summary>
        public ClipData Clip(bool airborne = false)
        {
            return airborne ? air : ground;
        }

        /// <summary>Null on a frame that is in no window.</summary>
        public WindowData WindowAt(int frame)
        {
            for (int index = 0; index < Windows.Count; index++)
                if (frame >= Windows[index].First && frame <= Windows[index].Last) return Windows[index];
            return null;
        }

        /// <summary>Whether the state, or its window on that frame, has the flag.</summary>
        public bool HasFlag(int frame, string flag)
        {
            WindowData window = WindowAt(frame);
            return Flags.Contains(flag) || (window != null && window.Flags.Contains(flag));
        }

        /// <summary>Null where the game decides.</summary>
        public bool? IsActionable(int frame, int length = 0)
        {
            if (Actionable.HasValue) return frame >= Actionable.Value;
            return length > 0 ? frame > length : (bool?)null;
        }

        /// <summary>The position in the clip, from 1. It may fall between frames, and is 1 if there is no clip.</summary>
        public double ClipFrameAt(double frame, int length = 0, bool airborne = false)
        {
            ClipData clip = Clip(airborne);
            if (clip == null) return 1;
            double time = Looped(clip, ClipTime(clip, frame - 1, length));
            return 1 + (Play == PlayKind.Loop ? time : Math.Min(time, clip.Frames - 1));
        }

        /// <summary>Adds the events of a state frame to a list. However the clip is scaled, each falls on one frame.</summary>
        public void EventsAt(int frame, ICollection<EventData> found, int length = 0, bool airborne = false)
        {
            ClipData clip = Clip(airborne);
            if (clip == null) return;
            double until = Math.Ceiling(ClipTime(clip, frame, length) - Slack);
            for (double time = Math.Ceiling(ClipTime(clip, frame - 1, length) - Slack); time < until; time++)
                for (int index = 0; index < clip.Events.Count; index++)
                    if (clip.Events[index].Frame == 1 + Looped(clip, time)) found.Add(clip.Events[index]);
        }

        internal void FindClips(CharacterData character)
        {
            ground = groundName == null ? null : character.Clip(groundName);
            air = airName == null ? null : character.Clip(airName);
        }

        // From state frames to clip frames, both counted from 0.
        double ClipTime(ClipData clip, double elapsed, int length)
        {
            if (Play == PlayKind.Stretch)
                return elapsed * clip.Frames / (length > 0 ? length * times / clipShare : Frames ?? clip.Frames);
            for (int index = Windows.Count - 1; index >= 0; index--)
            {
                WindowData window = Windows[index];
                if (elapsed < window.First - 1) continue;
                double within = Math.Min(elapsed, window.Last) - (window.First - 1);
                double played = within * (window.ClipLast - window.ClipFirst + 1) / (window.Last - window.First + 1);
                return window.ClipFirst - 1 + played + Math.Max(0, elapsed - window.Last);
            }
            return elapsed;
        }

        double Looped(ClipData clip, double time)
        {
            if (Play != PlayKind.Loop || time < clip.Frames) return time;
            int start = (clip.LoopStart ?? 1) - 1;
            return start + (time - start) % (clip.Frames - start);
        }
    }

    public sealed class CharacterData
    {
        public readonly string Id;
        public readonly double Fps;
        readonly Dictionary<string, ClipData> clips = new Dictionary<string, ClipData>();
        readonly Dictionary<string, StateData> states = new Dictionary<string, StateData>();

        internal CharacterData(string id, double fps, ClipData[][] clipTable, StateData[][] stateTable)
        {
            Id = id;
            Fps = fps;
            foreach (ClipData[] row in clipTable)
                foreach (ClipData clip in row) clips.Add(clip.Name, clip);
            foreach (StateData[] row in stateTable)
                foreach (StateData state in row) states.Add(state.Name, state);
            foreach (ClipData clip in clips.Values)
                if (!states.ContainsKey(clip.Name))
                    states.Add(clip.Name, new StateData(clip.Name, clip.LoopStart.HasValue ? PlayKind.Loop : PlayKind.Free, clip.Name));
            foreach (StateData state in states.Values) state.FindClips(this);
        }

        public ICollection<ClipData> Clips { get { return clips.Values; } }

        /// <summary>The states, and one for each clip that has none of its name.</summary>
        public ICollection<StateData> States { get { return states.Values; } }

        public ClipData Clip(string name)
        {
            ClipData clip;
            if (clips.TryGetValue(name, out clip)) return clip;
            throw new KeyNotFoundException(Id + " has no clip named " + name + ".");
        }

        public StateData State(string name)
        {
            StateData state;
            if (states.TryGetValue(name, out state)) return state;
            throw new KeyNotFoundException(Id + " has no state or clip named " + name + ".");
        }
    }
`;
