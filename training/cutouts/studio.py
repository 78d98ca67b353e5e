"""Generated product shots with their true opacity: holes, thin parts, shadows, print and fur."""

import cv2
import numpy as np

from segmenter.labels.windows import bounds, sides
from training.cutouts import materials, wares
from training.cutouts.fur import furred, spread_out
from training.cutouts.materials import ACROSS, DOWN, colour, lit, plain
from training.cutouts.pen import SIDE, Pen, between, blurred, mixed, noise

_SIZE = SIDE, SIDE


def studio_scenes(photos, count, folder):
    """(count, SIDE, SIDE, 4) uint8, made once and kept on disk."""
    path = folder / f"studio-{count}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        scenes = np.lib.format.open_memmap(partial, "w+", np.uint8, (count, *_SIZE, 4))
        for seed in range(count):
            scenes[seed] = scene(photos, np.random.default_rng([0, 6, seed]))
        scenes.flush()
        partial.rename(path)
    return np.load(path, "r")


def scene(photos, rng):
    """RGB, with the opacity of the things in it as a fourth channel."""
    light = rng.normal([0, -0.6], 0.6)
    ground, tint, is_floor = _ground(photos, rng)
    is_real, is_furry = rng.random() < 0.3, rng.random() < 0.25
    colours, alpha = _real(photos, rng) if is_real else _made(photos, tint, light, is_furry, rng)
    if is_furry:
        colours, alpha = furred(colours, alpha, rng)
    thing = np.dstack([lit(colours.clip(0, 1), alpha), alpha])
    if rng.random() < 0.14:
        thing = _several(thing, rng)
    if rng.random() < 0.3:
        thing = blurred(thing, between(rng, 0.4, 1.6))
    alpha = np.ascontiguousarray(thing[..., 3])
    if not 0.01 < np.mean(alpha > 0.5) < 0.85:
        return scene(photos, rng)
    if is_floor:
        ground = _under(ground, thing, alpha, light, rng)
    image = thing[..., :3] + lit(ground.clip(0, 1), 1 - alpha)
    return np.uint8(255 * np.dstack([image, alpha]).clip(0, 1) + 0.5)


def empty_scene(photos, rng):
    """A ground with nothing on it."""
    ground = np.uint8(255 * _ground(photos, rng, [0.4, 0.4, 0.2, 0])[0].clip(0, 1) + 0.5)
    return np.dstack([ground, np.zeros(_SIZE, np.uint8)])


def _ground(photos, rng, shares=(0.28, 0.17, 0.2, 0.35)):
    """Its colours, their tint if it is plain, and whether shadows fall on it."""
    kind = rng.choice(["white", "plain", "textured", "scenery"], p=shares)
    if kind == "scenery":
        return _scenery(photos, rng), None, rng.random() < 0.3
    tint = colour(rng)
    if kind == "white":
        tint = np.float32(rng.uniform(0.82, 1.06) + rng.normal(0, 0.012, 3)).clip(0, 1)
    ground = materials.textured(tint, rng) if kind == "textured" else plain(tint)
    if rng.random() < 0.2:  # a table against a wall
        edge = (DOWN - rng.uniform(-0.3, 0.7) + rng.normal(0, 0.08) * ACROSS) * between(
            rng, 10, 200
        )
        ground = mixed(ground, materials.textured(colour(rng), rng), edge.clip(0, 1))
    if rng.random() < 0.7:
        slope, fall = rng.normal(0, 0.06, 2).tolist(), rng.uniform(-0.02, 0.12)
        gain = slope[0] * ACROSS + slope[1] * DOWN - fall * (ACROSS**2 + DOWN**2)
        ground = lit(ground, 1 + gain + rng.choice([0, 0.02]) * noise(rng, 120))
    return ground, tint, rng.random() < 0.8


def _scenery(photos, rng):
    strip = np.ascontiguousarray(photos.scenery(rng))
    zoom = rng.uniform(1, 1.3) * SIDE / min(strip.shape[:2]) if rng.random() < 0.6 else 1.3
    shift = rng.random(2) * (SIDE - zoom * np.array(strip.shape[1::-1]))
    move = np.c_[zoom * np.eye(2), shift]
    ground = cv2.warpAffine(strip, move, _SIZE, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
    return blurred(ground / np.float32(255), rng.choice([0, 0, 1.5, 4]))


def _placement(rng):
    """The matrix and the centre that lay the square from -1 to 1 in the scene, or past its edge."""
    is_close = rng.random() < 0.25
    size = SIDE / 2 * (rng.uniform(0.9, 1.6) if is_close else rng.uniform(0.4, 0.92))
    angle = rng.choice([0, rng.normal(0, 0.1), rng.uniform(0, 7)], p=[0.5, 0.35, 0.15])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    slack = (
        rng.normal([0, 0.3], 0.2) * SIDE / 2
        if is_close
        else rng.normal(0, 0.3, 2) * (SIDE / 2 - size)
    )
    return turn * size * [rng.choice([-1, 1]), 1], SIDE / 2 + slack


def _real(photos, rng):
    """A photo's object, less its rim, which holds some of its old background."""
    photo, (linear, centre) = photos.thing(rng), _placement(rng)
    window = bounds(photo[..., 3] > 127)
    linear = linear * 2 / sides(window).max()
    move = np.c_[linear, centre - linear @ window.mean(0)[::-1]]
    photo[..., 3] = cv2.GaussianBlur(photo[..., 3], (0, 0), 0.8)
    placed = cv2.warpAffine(photo, move, _SIZE, None, cv2.INTER_CUBIC) / np.float32(255)
    steepness = 2.2 * abs(np.linalg.det(linear)) ** 0.5
    alpha = ((placed[..., 3] - 0.7) * float(steepness) + 0.5).clip(0, 1)
    alpha = np.maximum(alpha, (placed[..., 3] - 0.7) / 0.25).clip(0, 1)
    core = cv2.erode(alpha, np.ones((3, 3))) + 0.02 * alpha
    return spread_out(np.ascontiguousarray(placed[..., :3]), core.clip(0, 1)), alpha


def _made(photos, ground_tint, light, is_furry, rng):
    ware = rng.choice(list(wares.WARES), p=list(wares.WARES.values()))
    ware = wares.lump if is_furry and rng.random() < 0.8 else ware
    ware(pen := Pen(*_placement(rng)), rng)
    colours, alpha, tint = plain([0, 0, 0]), np.zeros(_SIZE, np.float32), colour(rng)
    is_faint = ground_tint is not None and rng.random() < 0.15  # such as white on white
    if is_faint:
        tint = ground_tint + np.float32(rng.choice([-1, 1]) * rng.uniform(0.02, 0.08))
    is_flat, parts = rng.random() < 0.2 and not is_faint, pen.parts()
    for shape in parts:
        own = (
            tint * np.float32(rng.uniform(0.8, 1))
            if rng.random() < 0.5 + 0.4 * is_faint
            else colour(rng)
        )
        kind = rng.choice(3, p=[1, 0, 0] if is_faint else [0.45, 0.35, 0.2])
        if kind == 2:
            paint = _scenery(photos, rng) if rng.random() < 0.4 else _close_up(photos, rng)
        else:
            paint = materials.textured(own, rng) if kind else plain(own)
        chance = {wares.package: 0.9, wares.vessel: 0.35, wares.bag: 0.3, wares.lump: 0.1}
        if shape.sum() > 5000 and rng.random() < chance.get(ware, 0):
            paint = materials.printed(paint, shape, photos.picture, rng)
        if not is_flat and (ware is not wares.package or is_faint or rng.random() < 0.3):
            paint = materials.shaded(paint, shape, light, rng)
        alpha = alpha + shape * (1 - alpha)
        colours = mixed(colours, paint, shape / alpha.clip(1e-6))
    return colours, alpha


def _close_up(photos, rng):
    """The middle of some object, as a material."""
    photo = photos.thing(rng)
    window = bounds(photo[..., 3] > 127)
    (top, left), (bottom, right) = window + np.outer([1, -1], sides(window) // 4)
    return cv2.resize(photo[top:bottom, left:right, :3], _SIZE) / np.float32(255)


def _several(thing, rng):
    """Smaller copies, in rows or scattered."""
    count = rng.integers(2, 5)
    filled = sides(bounds(thing[..., 3] > 0)).max() / SIDE if thing[..., 3].any() else 1
    pitch = SIDE / count * rng.uniform(0.9, 1.3)
    zoom = min(1, pitch / SIDE / filled * rng.uniform(0.7, 1.05))
    small = cv2.resize(thing, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    group, jitter, is_turned = np.zeros_like(thing), rng.choice([0.02, 0.15]), rng.random() < 0.5
    counts = rng.permutation([count, rng.integers(1, count + 1)])
    for place in np.ndindex(*counts):
        if any(place) and rng.random() < 0.1:
            continue
        move = cv2.getRotationMatrix2D((len(small) / 2,) * 2, rng.uniform(0, 360) * is_turned, 1)
        steps = np.add(place, rng.normal(0, jitter, 2)) - (counts - 1) / 2
        move[:, 2] += SIDE / 2 + pitch * steps - len(small) / 2
        copy = cv2.warpAffine(small, move, _SIZE)
        group = copy + group * (1 - copy[..., 3:])
    return group


def _under(ground, thing, alpha, light, rng):
    """The ground with the thing's shadows on it, and perhaps its reflection."""
    (top, left), (floor, right) = bounds(alpha > 0.5).tolist()
    if rng.random() < 0.1:
        mirrored = cv2.warpAffine(thing, np.array([[1.0, 0, 0], [0, -1, 2 * floor - 1]]), _SIZE)
        fading = 1 - ((DOWN + 1) * SIDE / 2 - floor) / rng.uniform(30, 200)
        mirrored = blurred(mirrored * (rng.uniform(0.1, 0.4) * fading.clip(0, 1))[..., None], 1)
        ground = lit(ground, 1 - mirrored[..., 3]) + mirrored[..., :3]
    for kind in rng.choice(["drop", "cast", "pool"], rng.integers(1, 3), p=[0.5, 0.3, 0.2]):
        if kind == "drop":
            move = np.c_[np.eye(2), -light * between(rng, 0.02, 0.25) * (right - left)]
        else:
            lean, flat = (
                (rng.normal(0, 0.7), rng.uniform(-0.4, 0.6)) if kind == "cast" else (0, 0.15)
            )
            sunk = 0.05 * (floor - top) * (kind == "pool")
            move = np.array([[1, lean, -lean * floor], [0, flat, (1 - flat) * floor + sunk]])
        shadow = blurred(cv2.warpAffine(alpha, move, _SIZE), between(rng, 1, 20))
        ground = ground * (1 - cv2.merge([shadow * one for one in _darkness(rng)]))
    if rng.random() < 0.6:
        # Little light gets into holes and gaps, and what does has bounced off the thing.
        hemmed = (1.3 * blurred(alpha, between(rng, 0.03, 0.15) * (right - left))).clip(0, 1) ** 3
        bounced = thing[..., :3].sum((0, 1)) / alpha.sum() * rng.uniform(0.1, 0.7)
        ground = mixed(ground, ground * bounced, hemmed * rng.uniform(0.5, 1))
    return ground


def _darkness(rng):
    return (rng.uniform(0.1, 0.7) * rng.normal(1, 0.04, 3)).tolist()
