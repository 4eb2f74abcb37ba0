#nullable enable
using System;
using System.Collections.Generic;

namespace Clipwright.Runtime
{
    /// <summary>
    /// Plays one character's states. Time passes in whole frames, so any step size raises the same events. A handler
    /// may call <see cref="Play"/>, and every window that is entered is left exactly once.
    /// </summary>
    public sealed class Player
    {
        public const int SnapshotLength = Snapshots.Length;

        readonly State? defaultState;
        readonly uint firstSeed;
        Playback now;
        /// <summary>
        /// Goes up whenever the state changes. If a handler changes it, the work that was under way stops.
        /// </summary>
        int generation;

        /// <param name="defaultState">Plays at the start, and after any state that has no next one.</param>
        /// <param name="seed">For the random choice of fidgets.</param>
        public Player(Character character, string? defaultState = null, uint seed = 0)
        {
            Character = character;
            this.defaultState = defaultState == null ? null : character.State(defaultState);
            firstSeed = seed;
            Reset();
        }

        public event Action<State>? StateEntered;

        /// <summary>The state has no clip yet, so the last pose is held.</summary>
        public event Action<State>? ClipMissing;

        public event Action<Window>? WindowEntered;

        /// <summary>The flag is true if the window was cut short.</summary>
        public event Action<Window, bool>? WindowExited;

        /// <summary>A clip's event, with its name and any argument.</summary>
        public event Action<string, string?>? EventReached;

        public Character Character { get; }

        /// <summary>Null until something is played.</summary>
        public State? State => now.State;

        /// <summary>The state frame, from 1. In a loop it keeps rising.</summary>
        public int Frame => now.Frame;

        /// <summary>The clip to show, if the state has one.</summary>
        public string? Clip => Shown?.Clip.Name;

        /// <summary>The position in that clip, from 1. Show the pose at (ClipFrame - 1) / Fps seconds.</summary>
        public double ClipFrame => 1 + (Shown?.Wrap(ClipTime) ?? 0);

        public Window? Window => now.Window < 0 ? null : now.State?.Windows[now.Window];

        /// <summary>Whether the player may act. It is null if the frame data leaves that to the game.</summary>
        public bool? Actionable =>
            now.State is not State state ? null
            : now.Hitpause > 0 || (state.FirstConditional >= 0 && now.Window >= state.FirstConditional) ? false
            : state.IsActionable(now.Frame + (now.Finished ? 1 : 0), now.Given);

        /// <summary>True if the state has ended and no other state follows it.</summary>
        public bool Finished => now.Finished;

        /// <summary>1 or -1. A state that starts backward flips it.</summary>
        public int Facing { get => now.Facing; set => now.Facing = value < 0 ? -1 : 1; }

        /// <summary>While set, a state plays its aerial clip if it has one.</summary>
        public bool Airborne { get => now.Airborne; set => now.Airborne = value; }

        Timing? Shown => now.State?.Shown(now.Airborne);

        /// <summary>It counts on past the end of the clip.</summary>
        double ClipTime => Shown?.ToClipTime(now.Frame - 1 + ShownFraction, now.Given) ?? 0;

        double ShownFraction => now.Hitpause > 0 || now.Finished ? 0 : Math.Max(0, now.Fraction);

        public bool HasFlag(string flag) => now.State?.HasFlag(Window, flag) == true;

        /// <summary>Whether a cancel into that state is open now. None is in a hitpause.</summary>
        public bool CanCancel(string into, string? condition = null)
        {
            State wanted = Character.State(into);
            return now.Hitpause == 0 && !now.Finished && now.State?.CanCancel(now.Frame, wanted, condition) == true;
        }

        /// <summary>
        /// Replaces the list's content with this frame's hitboxes. A list that has room allocates nothing.
        /// </summary>
        public void Hitboxes(List<Box> found) => FindBoxes(hitboxes: true, found);

        public void Hurtboxes(List<Box> found) => FindBoxes(hitboxes: false, found);

        /// <param name="length">The frames that the game gives the state, such as a hitstun or a landing lag.</param>
        /// <param name="frame">The state frame to start on.</param>
        public void Play(string state, int length = 0, int frame = 1) =>
            Enter(Character.State(state), Checks.Frames(frame, 1), Checks.Frames(length), interrupts: true);

        /// <summary>Plays this state when the current one ends, in place of the usual next state.</summary>
        public void Queue(string state) => now.Queued = Character.State(state);

        /// <summary>
        /// Goes on to the windows that are entered only when the game says, as when a grab has caught someone.
        /// </summary>
        public void Proceed()
        {
            State state = now.State ?? throw new InvalidOperationException("No state is playing.");
            if (state.FirstConditional < 0)
                throw new InvalidOperationException($"{state.Name} has no conditional windows.");
            int first = state.Windows[state.FirstConditional].First;
            if (now.Frame < first) Enter(state, first, 0, interrupts: true, isNewState: false);
        }

        /// <summary>
        /// Clears <see cref="Airborne"/>, and plays the state's landing. Returns false if that is left to the game.
        /// </summary>
        public bool Land()
        {
            now.Airborne = false;
            State? state = now.State, lag = Character.LandingLagState;
            string? landing = state?.LandingClip ?? (state?.LandingLag == null ? state?.OnLanding : lag?.Name);
            if (landing == null) return false;
            int before = generation;
            Enter(Character.State(landing), 1, state?.LandingLag ?? 0, interrupts: true);
            // After an attack's own landing clip comes the state that would follow the common landing.
            if (state?.LandingClip != null && before + 1 == generation && lag?.Next is string next) Queue(next);
            return true;
        }

        /// <summary>Plays the spec's reaction for the hitstun, frozen on its first frame for the hitpause.</summary>
        public void Hit(
            int hitstun, HitDirection direction = HitDirection.Side, bool grounded = false, int hitpause = 0)
        {
            Checks.Frames(hitpause);
            Enter(Character.ReactionTo(Checks.Frames(hitstun), direction, grounded), 1, hitstun, interrupts: true);
            Hitpause(hitpause);
        }

        /// <summary>Freezes the state for some frames.</summary>
        public void Hitpause(int frames) => now.Hitpause = Checks.Frames(frames);

        public void Step(int frames = 1)
        {
            for (int left = Checks.Frames(frames); left > 0; left--) Tick();
            Travel();
        }

        /// <summary>
        /// Steps by the whole frames in that time. The rest is used for the pose, and kept for the next call.
        /// </summary>
        public void Advance(double seconds)
        {
            if (!(seconds >= 0 && double.IsFinite(seconds)))
                throw new ArgumentOutOfRangeException(nameof(seconds), $"Cannot advance by {seconds} seconds.");
            double total = now.Fraction + seconds * Character.Fps, whole = Math.Floor(total + Timing.Slack);
            // A state that begins during these steps begins on a whole frame.
            now.Fraction = 0;
            for (double left = whole; left > 0; left--) Tick();
            now.Fraction = total - whole;
            Travel();
        }

        /// <summary>
        /// How far extracted root motion has gone since the last call, in the character's space at that call.
        /// </summary>
        public Place TakeRootMotion()
        {
            Place travel = now.Travel;
            now.Travel = default;
            return travel;
        }

        /// <summary>Writes <see cref="SnapshotLength"/> numbers.</summary>
        public void Save(Span<double> snapshot) => Snapshots.Save(now, Character, snapshot);

        /// <summary>
        /// Restores a snapshot from any player of this character, in any build that has its states. It raises no event.
        /// </summary>
        public void Restore(ReadOnlySpan<double> snapshot)
        {
            now = Snapshots.Restore(Character, snapshot);
            generation++;
        }

        /// <summary>Starts again as a new player would, for reuse from a pool. The open window is not left.</summary>
        public void Reset(uint? seed = null)
        {
            now = new Playback { Window = -1, Facing = 1, Random = seed ?? firstSeed };
            generation++;
            if (defaultState != null) Enter(defaultState, 1, 0, interrupts: true);
        }

        Timing TimingOf(State state) => Shown ?? state.Timing;

        void FindBoxes(bool hitboxes, List<Box> found)
        {
            if (now.State is not State state || (now.Finished && hitboxes)) found.Clear();
            else state.Boxes(now.Airborne).At(hitboxes, TimingOf(state).UsualFrame(now.Frame, now.Given), found);
        }

        /// <summary>Adds root motion up to the present, or up to the end of the frame if the state is ending.</summary>
        void Travel(bool toFrameEnd = false)
        {
            if (Shown is not Timing timing || timing.Clip.RootMotion is not RootMotion motion) return;
            double from = now.TravelledTo;
            now.TravelledTo = Math.Max(toFrameEnd ? timing.ToClipTime(now.Frame, now.Given) : ClipTime, from);
            motion.AddTravel(ref now.Travel, timing, from, now.TravelledTo);
        }

        void Tick()
        {
            if (now.Hitpause > 0)
            {
                now.Hitpause--;
            }
            else if (now.State is State state && !now.Finished)
            {
                if (now.Frame >= TimingOf(state).LastFrame(now.Given, now.Frame))
                {
                    End(state);
                }
                else if (!Fidget(state))
                {
                    now.Frame++;
                    AnnounceFrame(state);
                }
            }
        }

        void End(State state)
        {
            Travel(toFrameEnd: true);
            State? next = now.Queued ?? (state.Next == null ? defaultState : Character.State(state.Next));
            if (next != null)
            {
                Enter(next, now.Queued == null ? state.NextFrame : 1, 0, interrupts: false);
                return;
            }
            now.Finished = true;
            CloseWindow(interrupted: false);
        }

        /// <summary>
        /// Starts a fidget if one is due. It starts only at the end of a lap, so that it joins the loop.
        /// </summary>
        bool Fidget(State state)
        {
            State[] choices = Character.Fidgets;
            bool isDue = choices.Length > 0 && now.Frame >= Character.FidgetsAfter
                && state.Name == Character.FidgetsDuring;
            if (!isDue || Shown?.EndsLap(now.Frame) != true) return false;
            Travel(toFrameEnd: true);
            Enter(choices[now.Draw(choices.Length)], 1, 0, interrupts: false);
            return true;
        }

        void Enter(State state, int frame, int given, bool interrupts, bool isNewState = true)
        {
            int own = ++generation;
            CloseWindow(interrupts);
            if (own != generation) return;
            Travel();
            if (Shown is Timing shown)
                (now.Held, now.HeldAirborne, now.HeldTime) = (now.State, now.Airborne, shown.Wrap(ClipTime));

            (now.State, now.Frame, now.Given, now.Finished, now.Hitpause) = (state, frame, given, false, 0);
            now.TravelledTo = ClipTime;
            if (isNewState)
            {
                now.Queued = null;
                if (state.StartsBackward) now.Facing = -now.Facing;
                StateEntered?.Invoke(state);
                if (state.IsMissing && own == generation) ClipMissing?.Invoke(state);
            }
            if (own == generation) AnnounceFrame(state);
        }

        void CloseWindow(bool interrupted)
        {
            Window? window = Window;
            now.Window = -1;
            if (window != null) WindowExited?.Invoke(window, interrupted);
        }

        /// <summary>Raises the events of the frame that has just begun.</summary>
        void AnnounceFrame(State state)
        {
            int own = generation, index = state.WindowIndexAt(now.Frame);
            if (index != now.Window)
            {
                CloseWindow(interrupted: false);
                if (own != generation) return;
                now.Window = index;
                if (index >= 0) WindowEntered?.Invoke(state.Windows[index]);
            }
            if (EventReached == null || own != generation) return;
            if (Shown is not Timing timing || timing.Clip.Events.Length == 0) return;

            int until = timing.FirstEventTime(now.Frame + 1, now.Given);
            for (int time = timing.FirstEventTime(now.Frame, now.Given); time < until; time++)
            {
                foreach (var (name, frame, argument) in timing.Clip.Events)
                {
                    if (frame != 1 + timing.GoRound(time)) continue;
                    EventReached?.Invoke(name, argument);
                    if (own != generation) return;
                }
            }
        }
    }
}
