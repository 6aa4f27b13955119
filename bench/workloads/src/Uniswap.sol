// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// The benchmark fills lib/v4-core from the installed package, and writes PoolManagerCode.sol from
// its artifact: what runs is Uniswap's own build.
import {POOL_MANAGER_CODE} from "v4-core/PoolManagerCode.sol";
import {IHooks} from "v4-core/src/interfaces/IHooks.sol";
import {IPoolManager} from "v4-core/src/interfaces/IPoolManager.sol";
import {StateLibrary} from "v4-core/src/libraries/StateLibrary.sol";
import {TickMath} from "v4-core/src/libraries/TickMath.sol";
import {BalanceDelta} from "v4-core/src/types/BalanceDelta.sol";
import {Currency} from "v4-core/src/types/Currency.sol";
import {PoolId} from "v4-core/src/types/PoolId.sol";
import {PoolKey} from "v4-core/src/types/PoolKey.sol";
import {ModifyLiquidityParams, SwapParams} from "v4-core/src/types/PoolOperation.sol";

/// Swaps in a pool of ten nested positions, most of them across a tick. Its property holds.
contract Uniswap {
    using StateLibrary for IPoolManager;

    int24 internal constant POSITIONS = 10;
    int24 internal constant STEP = 120;
    int256 internal constant LIQUIDITY_EACH = 1e21;
    uint256 internal constant LARGEST_SWAP = 15e19;

    IPoolManager internal immutable manager;
    Trader internal immutable trader;
    PoolId internal immutable pool;
    uint160 internal immutable lowestPrice = TickMath.getSqrtPriceAtTick(-POSITIONS * STEP + 1);
    uint160 internal immutable highestPrice = TickMath.getSqrtPriceAtTick(POSITIONS * STEP - 1);

    constructor() {
        bytes memory code = abi.encodePacked(POOL_MANAGER_CODE, abi.encode(address(this)));
        IPoolManager created;
        assembly {
            created := create(0, add(code, 32), mload(code))
        }
        manager = created;
        trader = new Trader(manager);
        pool = trader.key().toId();
        manager.initialize(trader.key(), TickMath.getSqrtPriceAtTick(0));
        for (int24 reach = STEP; reach <= POSITIONS * STEP; reach += STEP) {
            trader.provide(ModifyLiquidityParams(-reach, reach, LIQUIDITY_EACH, 0));
        }
    }

    function swapExactInput(bool zeroForOne, uint256 size) external {
        swap(zeroForOne, size, -1);
    }

    function swapExactOutput(bool zeroForOne, uint256 size) external {
        swap(zeroForOne, size, 1);
    }

    /// The pool's liquidity in range is that of the positions around its tick.
    function echidna_holds() public view returns (bool) {
        (, int24 tick,,) = manager.getSlot0(pool);
        int24 left = (tick < 0 ? -tick - 1 : tick) / STEP;
        return manager.getLiquidity(pool) == uint256((POSITIONS - left) * LIQUIDITY_EACH);
    }

    function swap(bool zeroForOne, uint256 size, int256 sign) internal {
        (uint160 price,,,) = manager.getSlot0(pool);
        if (price == lowestPrice || price == highestPrice) zeroForOne = price == highestPrice;
        // Hashed, so that fuzzers with different tastes in numbers do the same work.
        uint256 amount = uint256(keccak256(abi.encode(size, price))) % LARGEST_SWAP + 1;
        trader.swap(SwapParams(zeroForOne, sign * int256(amount), zeroForOne ? lowestPrice : highestPrice));
    }
}

/// Unlocks the manager, acts and settles. A contract apart, so that its callback is not fuzzed.
contract Trader {
    IPoolManager internal immutable manager;
    Asset internal immutable asset0;
    Asset internal immutable asset1;

    constructor(IPoolManager manager_) {
        manager = manager_;
        (Asset first, Asset second) = (new Asset(), new Asset());
        (asset0, asset1) = address(first) < address(second) ? (first, second) : (second, first);
    }

    function key() public view returns (PoolKey memory) {
        return PoolKey(Currency.wrap(address(asset0)), Currency.wrap(address(asset1)), 3000, 60, IHooks(address(0)));
    }

    function provide(ModifyLiquidityParams calldata params) external {
        manager.unlock(abi.encode(false, params));
    }

    function swap(SwapParams calldata params) external {
        manager.unlock(abi.encode(true, params));
    }

    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        require(msg.sender == address(manager), "not the manager");
        BalanceDelta delta;
        if (abi.decode(data, (bool))) {
            delta = manager.swap(key(), abi.decode(data[32:], (SwapParams)), "");
        } else {
            (delta,) = manager.modifyLiquidity(key(), abi.decode(data[32:], (ModifyLiquidityParams)), "");
        }
        settle(asset0, delta.amount0());
        settle(asset1, delta.amount1());
        return "";
    }

    function settle(Asset asset, int256 owedToUs) internal {
        Currency currency = Currency.wrap(address(asset));
        if (owedToUs > 0) {
            manager.take(currency, address(this), uint256(owedToUs));
        } else if (owedToUs < 0) {
            manager.sync(currency);
            asset.transfer(address(manager), uint256(-owedToUs));
            manager.settle();
        }
    }
}

/// As much of an ERC-20 token as the manager uses. Its creator starts with all of it.
contract Asset {
    mapping(address => uint256) public balanceOf;

    event Transfer(address indexed from, address indexed to, uint256 value);

    constructor() {
        balanceOf[msg.sender] = 1e36;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        emit Transfer(msg.sender, to, amount);
        return true;
    }
}
