// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Holds ether, and pays it out a day after it is asked for. It has one bug, for the demo to find.
contract Vault {
    struct Withdrawal {
        uint256 amount;
        uint256 readyAt;
    }

    mapping(address => uint256) public balanceOf;
    mapping(address => Withdrawal) public queued;
    mapping(address => bool) isSaver;
    address[] savers;

    function deposit() external payable {
        if (!isSaver[msg.sender]) {
            isSaver[msg.sender] = true;
            savers.push(msg.sender);
        }
        balanceOf[msg.sender] += msg.value;
    }

    function requestWithdrawal(uint256 amount) external {
        require(amount <= balanceOf[msg.sender], "more than the balance");
        balanceOf[msg.sender] -= amount;
        queued[msg.sender].amount += amount;
        queued[msg.sender].readyAt = block.timestamp + 1 days;
    }

    function cancelWithdrawal() external {
        Withdrawal memory withdrawal = queued[msg.sender];
        balanceOf[msg.sender] += withdrawal.amount;
        withdrawal.amount = 0;
    }

    function claim() external {
        Withdrawal memory withdrawal = queued[msg.sender];
        require(withdrawal.amount > 0 && block.timestamp >= withdrawal.readyAt, "nothing is ready");
        delete queued[msg.sender];
        (bool paid, ) = msg.sender.call{value: withdrawal.amount}("");
        require(paid, "payment failed");
    }

    /// The vault holds at least what it owes.
    function echidna_solvent() external view returns (bool) {
        uint256 owed;
        for (uint256 i; i < savers.length; i++) {
            owed += balanceOf[savers[i]] + queued[savers[i]].amount;
        }
        return address(this).balance >= owed;
    }
}
