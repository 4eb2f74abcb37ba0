#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Clipwright.Runtime
{
    public enum HitDirection { Side, Up, Down }

    /// <summary>A character's frame data. It never changes, so players on any thread can share it.</summary>
    public sealed class Character
    {
        /// <summary>The state that is stretched to an attack's landing lag.</summary>
        internal readonly State? LandingLagState;
        internal readonly string? FidgetsDuring;
        internal readonly int FidgetsAfter;
        /// <summary>The fidgets that have a clip.</summary>
        internal readonly State[] Fidgets;
        /// <summary>Marks the snapshots of this character's players.</summary>
        internal readonly double SnapshotOwner;

        readonly Dictionary<string, State> states;
        readonly Dictionary<double, State> statesById;

        internal Character(string id, Json data, bool stale)
        {
            Id = id;
            Data = data;
            Stale = stale;
            Fps = data["fps"].Number ?? 0;
            SnapshotOwner = Snapshots.IdOf("player", id);
            Dictionary<string, Clip> clips = data["clips"].Fields
                .ToDictionary(field => field.Key, field => new Clip(field.Key, field.Value));
            // A name in place of a state's boxes stands for those of that other state.
            Json BoxesOf(string name) => data["boxes"][data["boxes"][name].Text ?? name];
            State[] all = data["states"].Fields.Select(field => field.Key).Union(clips.Keys)
                .Select(name => new State(name, data["states"][name], clips, BoxesOf(name)))
                .ToArray();
            states = all.ToDictionary(state => state.Name);
            statesById = all.ToDictionary(state => state.Id);
            LandingLagState = all.FirstOrDefault(state => state.StretchTo == "landingLag");
            FidgetsDuring = data["fidgets"]["during"].Text;
            FidgetsAfter = data["fidgets"]["afterFrames"].Whole ?? 0;
            Fidgets = data["fidgets"]["states"].Texts.Select(State).Where(state => state.Ground != null).ToArray();
        }

        public string Id { get; }

        public double Fps { get; }

        /// <summary>The whole data file.</summary>
        public Json Data { get; }

        /// <summary>True if the character's last build failed, so that this is an earlier build.</summary>
        public bool Stale { get; }

        /// <summary>A state, or a clip to be played as a state of its own.</summary>
        public State State(string name) =>
            states.TryGetValue(name, out State? state) ? state
            : throw Names.Unknown(Id, "state or clip", name, states.Keys);

        /// <summary>The state that the spec gives for a hit.</summary>
        /// <param name="grounded">The hit leaves the character on the ground.</param>
        public State ReactionTo(int hitstun, HitDirection direction = HitDirection.Side, bool grounded = false)
        {
            string way = direction == HitDirection.Up ? "up" : direction == HitDirection.Down ? "down" : "side";
            IReadOnlyList<Json> reactions = Data["hitReactions"].Items;
            for (int index = 0; index < reactions.Count; index++)
            {
                Json reaction = reactions[index];
                bool fits = hitstun <= (reaction["maxFrames"].Whole ?? hitstun)
                    && way == (reaction["direction"].Text ?? way)
                    && (!reaction["grounded"].Exists || reaction["grounded"].IsTrue == grounded);
                if (fits) return State(reaction["state"].Text ?? "");
            }
            throw new ArgumentException($"{Id}'s spec has no hit reaction for {hitstun} frames, {way}.");
        }

        internal State? StateWithId(double id) => statesById.TryGetValue(id, out State? state) ? state : null;
    }
}
