// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Test} from "forge-std/Test.sol";
import {IHooks} from "src/interfaces/IHooks.sol";
import {Deployers} from "test/utils/Deployers.sol";

contract Proof is Test, Deployers {
    int256 constant AMOUNT = 1000;

    function setUp() public {
        initializeManagerRoutersAndPoolsWithLiq(IHooks(address(0)));
    }

    function test_swap() public {
        assertEq(swap(key, true, -AMOUNT, "").amount0(), -AMOUNT);
    }
}
