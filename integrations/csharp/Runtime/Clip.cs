#nullable enable
using System.Linq;

namespace Clipwright.Runtime
{
    /// <summary>The frame data of one motion. Its poses are in the bundle, which the engine plays.</summary>
    sealed class Clip
    {
        public readonly string Name;
        public readonly int Frames;
        /// <summary>On a loop, the frame that follows the last one.</summary>
        public readonly int? LoopStart;
        public readonly (string Name, int Frame, string? Argument)[] Events;
        public readonly RootMotion? RootMotion;

        public Clip(string name, Json json)
        {
            Name = name;
            Frames = json["frames"].Whole ?? 0;
            LoopStart = json["loopStart"].Whole;
            Events = json["events"].Items
                .Select(item => (item["name"].Text ?? "", item["frame"].Whole ?? 0, item["argument"].Text))
                .ToArray();
            RootMotion = json["rootMotion"].Exists ? new RootMotion(json["rootMotion"]["keys"]) : null;
        }
    }
}
