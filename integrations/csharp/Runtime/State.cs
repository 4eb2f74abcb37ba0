#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Clipwright.Runtime
{
    enum PlayMode { Loop, Exact, Tail, Free, Stretch, Pose, None }

    /// <summary>One state's frame data. It never changes, so all players share it. Frames count from 1.</summary>
    public sealed class State
    {
        internal readonly double Id;
        internal readonly PlayMode Mode;
        /// <summary>The data file has no such state. It was made to play the clip of the same name.</summary>
        internal readonly bool IsPlain;
        internal readonly bool IsMissing, StartsBackward;
        internal readonly int? Frames, Actionable, LandingLag;
        internal readonly string? LandingClip, OnLanding, Next, StretchTo;
        internal readonly int NextFrame;
        internal readonly double StretchTimes, ClipShare;
        /// <summary>The index of the first window that is entered only when the game says, or -1.</summary>
        internal readonly int FirstConditional;
        /// <summary>The timing on the ground. A state with no clip has one too.</summary>
        internal readonly Timing Timing;
        internal readonly Timing? Ground, Air;

        readonly Window[] windows;
        readonly string[] flags;
        readonly (int First, int Last, string[] Into, string? When)[] cancels;
        readonly Lazy<StateBoxes> boxes, airBoxes;

        internal State(string name, Json json, IReadOnlyDictionary<string, Clip> clips, Json boxesJson)
        {
            Name = name;
            Id = Snapshots.IdOf(name);
            IsPlain = !json.Exists;
            Mode = !IsPlain ? Enum.Parse<PlayMode>(json["play"].Text ?? "", ignoreCase: true)
                : clips[name].LoopStart != null ? PlayMode.Loop : PlayMode.Free;
            IsMissing = json["missing"].IsTrue;
            StartsBackward = json["startsBackward"].IsTrue;
            Frames = json["frames"].Whole;
            Actionable = json["actionable"].Whole;
            LandingLag = json["landingLag"].Whole;
            LandingClip = json["landingClip"].Text;
            OnLanding = json["onLanding"].Texts.FirstOrDefault();
            Json next = json["next"].Items.FirstOrDefault() ?? Json.None;
            Next = next["state"].Text;
            NextFrame = next["frame"].Whole ?? 1;
            StretchTo = json["stretch"]["to"].Text;
            StretchTimes = json["stretch"]["times"].Number ?? 1;
            ClipShare = json["stretch"]["clipShare"].Number ?? 1;
            Data = json["data"];
            flags = json["flags"].Texts;
            windows = json["windows"].Items.Select(window => new Window(window)).ToArray();
            FirstConditional = Array.FindIndex(windows, window => window.HasFlag("conditional"));
            cancels = json["cancels"].Items
                .Select(cancel =>
                    (cancel["first"].Whole ?? 1, cancel["last"].Whole ?? 1, cancel["into"].Texts, cancel["when"].Text))
                .ToArray();

            Timing? TimingOf(string? clip) => clip == null ? null : new Timing(this, clips[clip]);
            Ground = TimingOf(IsPlain ? name : json["clip"].Text);
            Air = TimingOf(json["air"].Text);
            Timing = Ground ?? new Timing(this, new Clip("", Json.None));
            // The tracks are decoded when they are first asked for.
            boxes = new Lazy<StateBoxes>(() => new StateBoxes(boxesJson));
            airBoxes = boxesJson["air"].Exists ? new Lazy<StateBoxes>(() => new StateBoxes(boxesJson["air"])) : boxes;
        }

        public string Name { get; }

        public IReadOnlyList<Window> Windows => windows;

        /// <summary>The game's own data.</summary>
        public Json Data { get; }

        public Window? WindowAt(int frame) => WindowIndexAt(frame) is int index && index >= 0 ? windows[index] : null;

        /// <summary>Whether the state, or its window on that frame, has the flag.</summary>
        public bool HasFlag(int frame, string flag) => HasFlag(WindowAt(frame), flag);

        /// <summary>
        /// Null if the frame data leaves that to the game. The game may give the state a length, such as a hitstun.
        /// </summary>
        public bool? IsActionable(int frame, int length = 0) =>
            Actionable != null ? frame >= Actionable : length > 0 ? frame > length : (bool?)null;

        /// <summary>
        /// Whether a cancel is open on that frame. One that has a condition is open only if that is passed.
        /// </summary>
        public bool CanCancel(int frame, State into, string? condition = null)
        {
            foreach (var cancel in cancels)
            {
                bool isOpen = frame >= cancel.First && frame <= cancel.Last
                    && (cancel.When ?? condition) == condition;
                if (isOpen && Array.IndexOf(cancel.Into, into.Name) >= 0) return true;
            }
            return false;
        }

        /// <summary>Replaces the list's content. A list that has room allocates nothing.</summary>
        public void HitboxesAt(int frame, List<Box> found) =>
            Boxes(false).At(hitboxes: true, Checks.Frames(frame, 1), found);

        public void HurtboxesAt(int frame, List<Box> found) =>
            Boxes(false).At(hitboxes: false, Checks.Frames(frame, 1), found);

        internal bool HasFlag(Window? window, string flag) =>
            window?.HasFlag(flag) == true || Array.IndexOf(flags, flag) >= 0;

        internal StateBoxes Boxes(bool airborne) => (airborne ? airBoxes : boxes).Value;

        /// <summary>The timing of the clip that shows, if any does.</summary>
        internal Timing? Shown(bool airborne) => airborne ? Air ?? Ground : Ground;

        internal int WindowIndexAt(int frame)
        {
            for (int index = 0; index < windows.Length; index++)
                if (frame >= windows[index].First && frame <= windows[index].Last) return index;
            return -1;
        }
    }
}
